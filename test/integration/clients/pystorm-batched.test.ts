// What the batched dialect could alter beneath pystorm. pystorm.test.ts runs with it too.
import { describe, expect, test } from "vitest";
import { shellBolt, topology } from "../../../src/index.ts";
import { numbers, Rig, statsOf } from "../../support/child-rig.ts";
import { listSpout } from "../../support/simulation.ts";
import { venvPython } from "../support/tools.ts";

const IMPORTS = "import collections, decimal, logging, os, sys, threading, time, pystorm\n";
const ON = { "shamal.use.adapters": true };

function child(rig, source, config = ON) {
  return { command: [venvPython, rig.file("child.py", `${IMPORTS}${source}`)], config };
}

const bolt = (members, base = "pystorm.Bolt") => `\nclass Child(${base}):${members}\nChild().run()`;

describe("a bolt does the same with the setting as without", () => {
  test.each([
    [
      "overrides of emit, ack and read_tuple",
      bolt(`
  def read_tuple(self):
    tup = super().read_tuple()
    return tup._replace(values=[value * 2 for value in tup.values])
  def emit(self, tup, **options): super().emit([tup[0] + 1], **options)
  def ack(self, tup): super().ack(tup) if tup.values[0] % 4 else self.fail(tup)
  def process(self, tup): self.emit(tup.values)`),
    ],
    [
      "a mixin behind pystorm's class",
      `class Doubling(pystorm.Component):
  def emit(self, tup, **options): super().emit([tup[0] * 2], **options)${bolt(
    "\n  def process(self, tup): self.emit(tup.values)",
    "pystorm.Bolt, Doubling",
  )}`,
    ],
    [
      "a send_message replaced in initialize",
      bolt(`
  def initialize(self, conf, context):
    send = self.send_message
    self.send_message = lambda message: send({**message, "tuple": ["mine"]} if "tuple" in message else message)
  def process(self, tup): self.emit(tup.values)`),
    ],
    [
      "values that only simplejson takes, and ones that it refuses",
      bolt(`
  def process(self, tup):
    point = collections.namedtuple("Point", "x y")(decimal.Decimal("1.10"), b"bytes")
    for value in point, float("nan"), object(): self.emit([value])`),
    ],
    [
      "exceptions that it survives",
      bolt(`
  exit_on_exception = False
  def process(self, tup): self.emit([6 // (tup.values[0] % 50)] if tup.values[0] % 70 else "no list")`),
    ],
    [
      "anchors and verdicts by hand, from a thread",
      bolt(`
  auto_ack = auto_anchor = False
  def process(self, tup):
    def work(): self.emit(tup.values, anchors={tup.id}); (self.ack if tup.values[0] % 3 else self.fail)(tup.id)
    thread = threading.Thread(target=work); thread.start(); thread.join()`),
    ],
    [
      "task ids in the middle of a run",
      bolt(`
  def process(self, tup): self.emit([self.emit(tup.values, need_task_ids=tup.values[0] % 7 == 0)])`),
    ],
    [
      "a forked worker that logs",
      bolt(`
  def process(self, tup):
    self.emit(tup.values)
    if tup.values[0] == 150:
      if os.fork() == 0: logging.error("forked"); os._exit(0)
      os.wait()`),
    ],
  ])("with %s", async (_what, source) => {
    const [plain, batched] = [new Rig(), new Rig()];
    await Promise.all([
      plain.bolt(child(plain, source, {}), numbers(200)),
      batched.bolt(child(batched, source), numbers(200)),
    ]);
    const outcome = (rig) => [rig.texts, rig.verdicts.sort(), rig.at("warn").length, rig.at("error").length > 0];
    expect(batched.log).toContain("speaks the batched dialect");
    expect([plain.texts.length > 0, plain.verdicts.length]).toEqual([true, 200]);
    expect(outcome(batched)).toEqual(outcome(plain));
  });
});

test("what a bolt said before sys.exit is not lost", async () => {
  const rig = new Rig();
  const source = bolt(`
  def process(self, tup):
    self.emit(tup.values)
    if tup.values[0] == 199: sys.exit(0)`);
  await rig.bolt(child(rig, source), numbers(200));
  expect(rig.received).toEqual(numbers(200));
});

test("an exception in a TicklessBatchingBolt's thread fails its batch, and is reported", async () => {
  const rig = new Rig();
  const members = `
  secs_between_batches = 0.1
  def process_batch(self, key, tups): raise ValueError("no batch today")`;
  await rig.bolt(child(rig, bolt(members, "pystorm.TicklessBatchingBolt")), numbers(1));
  expect([rig.verdicts, rig.at("error").join()]).toEqual([[["fail", 0]], expect.stringContaining("no batch today")]);
});

test("a spout that survives exceptions hears the rest of its turn, and stays within its credit", async () => {
  const rig = new Rig();
  const members = `
  exit_on_exception = False
  sent = heard = 0
  def next_tuple(self):
    if self.sent - self.heard > 20: self.emit(["too many"])
    if self.sent < 300: self.emit([self.sent], tup_id=self.sent); self.sent += 1
  def ack(self, id):
    self.heard += 1
    if self.heard == 300: self.log("heard all")
    if id % 50 == 0: raise ValueError("no ack today")`;
  const config = { "topology.max.spout.pending": 20, "shamal.strict": true };
  const summary = await rig.spout(child(rig, bolt(members, "pystorm.Spout")), { config, exitWhenIdleSecs: 0.3 });
  expect([rig.received, statsOf(summary, "child").restarts, summary.error]).toEqual([numbers(300), 0, undefined]);
  expect(rig.at("info")).toContain("heard all");
});

const ECHO = "\nclass Child(pystorm.Bolt):\n  def process(self, tup): self.emit(tup.values)\n";

test.each([
  ["its serializer is MsgpackSerializer", `${ECHO}Child(serializer="msgpack").run()`, "msgpack"],
  ["its version is 9.0", `pystorm.__version__ = "9.0"${ECHO}Child().run()`, "json"],
  [
    "a method of its serializer has been replaced",
    `import json
pystorm.component.JSONSerializer.serialize_dict = lambda self, message: json.dumps(message) + "\\nend\\n"${ECHO}Child().run()`,
    "json",
  ],
])("pystorm is left alone, as is said once, if %s", async (reason, source, serializer) => {
  const rig = new Rig();
  const echo = child(rig, source, { ...ON, "topology.multilang.serializer": serializer });
  const built = topology("t")
    .spout("source", listSpout(numbers(3)))
    .bolt("a", { from: "source" }, shellBolt({ ...echo, outputs: ["value"] }))
    .bolt("b", { from: "a" }, shellBolt({ ...echo, outputs: ["value"] }))
    .bolt("sink", { from: "b" }, rig.sink);
  await rig.run(built);
  expect([rig.received, rig.log.includes("batched dialect")]).toEqual([numbers(3), false]);
  expect(rig.at("info").filter((text) => text.includes("--use-adapters"))).toEqual([expect.stringContaining(reason)]);
});

test("without the setting, a run on pystorm names the flag", async () => {
  const rig = new Rig();
  await rig.bolt(child(rig, `${ECHO}Child().run()`, {}), numbers(1));
  expect(rig.at("info")[0]).toMatch(/faster than pystorm, .* --use-adapters/);
});
