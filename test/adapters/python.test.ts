import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { shellBolt, spout, topology } from "../../src/index.ts";
import { numbers, python, Rig } from "../support/child-rig.ts";
import { listSpout } from "../support/simulation.ts";

/** A bolt whose `process` has this body. */
const boltOf = (base, body) =>
  `class B(storm.${base}):\n  def process(self, tup):\n    ${body.trim().replace(/\n {6}/g, "\n    ")}\nB().run()`;

/** The child is task 2, and feeds tasks 3 and 4 by the first field. */
function fanOut(rig, child, rows, options) {
  const built = topology("t")
    .spout("source", listSpout(rows, { verdicts: rig.verdicts }))
    .bolt("child", { from: "source" }, shellBolt({ outputs: ["value"], ...child }))
    .bolt("sink", { from: "child", grouping: { custom: byParity } }, rig.sink, { parallelism: 2 });
  return rig.run(built, options);
}
const byParity =
  ({ tasks }) =>
  ([n]) =>
    tasks[n % 2];

describe.each([
  ["the batched dialect", true],
  ["plain multilang", false],
])("in %s", (dialect, batching) => {
  const config = { "shamal.multilang.batching": batching, "shamal.strict": true };

  test("emit returns a list of task ids", async () => {
    const rig = new Rig();
    const child = rig.storm(
      boltOf(
        "BasicBolt",
        `
      import copy, pickle
      ids = lambda: storm.emit([1])
      assert isinstance(ids(), list) and ids() and len(ids()) == 1 and ids()[0] == 4 and 4 in ids()
      assert [4] == ids() == ids() and [0] + ids() == [0, 4] and list(ids()) == sorted(ids()) == [*ids()] == [4]
      assert copy.deepcopy(ids()) == pickle.loads(pickle.dumps(ids())) == [4] and f"{ids()}" == "[4]"
      storm.log(json.dumps({"ids": ids()}))`,
      ),
    );
    await fanOut(rig, child, numbers(1), { config });
    expect([rig.complaints, rig.at("info")]).toEqual([[], ['{"ids": [4]}']]);
    expect(rig.log).toContain(`speaks ${dialect}`);
  });

  test("task ids may be read long after their emit", async () => {
    const rig = new Rig();
    const child = rig.storm(
      boltOf(
        "BasicBolt",
        `
      held = [storm.emit([n]) for n in range(10000)]
      assert held == [[3 + n % 2] for n in range(10000)]`,
      ),
    );
    await fanOut(rig, child, numbers(2), { config });
    expect([rig.complaints, rig.received.length]).toEqual([[], 20_000]);
  });

  test("emit takes its values as they are at the call", async () => {
    const rig = new Rig();
    const child = rig.storm(
      boltOf(
        "BasicBolt",
        `
      reused = [{"n": []}]
      for n in range(100): reused[0]["n"][:] = [n]; storm.emit(reused)`,
      ),
    );
    await rig.bolt(child, numbers(1), { config });
    expect(rig.received).toEqual(numbers(100).map((n) => [{ n }]));
  });

  test("prints and subprocesses reach the log, and not the protocol", async () => {
    const rig = new Rig();
    const child = rig.storm(boltOf("BasicBolt", `print('{"command": "ack"}'); os.system("cat; echo end")`));
    await rig.bolt(child, numbers(1), { config });
    expect([rig.at("info"), rig.verdicts]).toEqual([['{"command": "ack"}', "end"], [["ack", 0]]]);
  });

  test.each([
    ["an exception", "1 / tup.values[0]", /line \d+, in process[\s\S]*ZeroDivisionError/],
    [
      "an emit that cannot be serialized",
      "storm.emit([tup.values[0] or {1}])",
      /set is not JSON serializable|type set/,
    ],
  ])("%s in a BasicBolt is reported, and fails that input alone", async (_name, body, report) => {
    const rig = new Rig();
    await rig.bolt(rig.storm(boltOf("BasicBolt", body)), numbers(2), { config });
    expect([rig.verdicts, rig.pids().length]).toEqual([
      [
        ["fail", 0],
        ["ack", 1],
      ],
      1,
    ]);
    expect(rig.complaints).toEqual([expect.stringMatching(report)]);
    expect(rig.complaints[0]).not.toContain("adapters/python");
  });

  test("an exception in a Bolt ends the child, as on Storm", async () => {
    const rig = new Rig();
    await rig.bolt(rig.storm(boltOf("Bolt", "raise KeyError('gone')")), numbers(1), { config });
    expect(rig.verdicts).toEqual([["fail", 0]]);
    expect(rig.at("error").join()).toMatch(/KeyError: 'gone'[\s\S]*exited with code 0/);
  });

  test("a Bolt anchors to several tuples, on named and direct streams", async () => {
    const rig = new Rig();
    const child = rig.storm(
      boltOf(
        "Bolt",
        `
      self.held = [*getattr(self, "held", []), tup]
      if len(self.held) < 2: return
      storm.emit(("both",), "named", self.held)
      storm.emitDirect(4, ["direct"], stream="chosen", anchors=self.held)
      for each in self.held: storm.ack(each)`,
      ),
    );
    const streams = { named: ["value"], chosen: ["value"] };
    const judge = rig.storm(
      boltOf(
        "Bolt",
        `
      storm.log(f"{tup.component} {tup.task} {tup.stream} {tup.values}")
      storm.fail(tup) if tup.stream == "chosen" else storm.ack(tup)`,
      ),
    );
    const inputs = [
      { from: "child", stream: "named", grouping: "global" },
      { from: "child", stream: "chosen", grouping: "direct" },
    ];
    const built = topology("t")
      .spout("source", listSpout(numbers(2), { verdicts: rig.verdicts }))
      .bolt("child", { from: "source" }, shellBolt({ ...child, streams, direct: ["chosen"] }))
      .bolt("judge", inputs, shellBolt(judge), { parallelism: 2 });
    await rig.run(built, { config });
    const heard = rig.logs.filter(({ level }) => level === "info").map(({ task, message }) => `${task}: ${message}`);
    expect(heard.sort()).toEqual(["3: child 2 named ['both']", "4: child 2 chosen ['direct']"]);
    expect(rig.verdicts.sort()).toEqual([
      ["fail", 0],
      ["fail", 1],
    ]);
  });

  test("a tick is a tuple from __system", async () => {
    const rig = new Rig();
    const child = rig.storm(boltOf("BasicBolt", "storm.emit([[tup.component, tup.stream, tup.task, tup.values]])"));
    const built = topology("t")
      .spout("idle", spout({ outputs: ["value"], create: () => ({ next() {} }) }))
      .bolt("child", { from: "idle" }, shellBolt({ ...child, outputs: ["value"] }))
      .bolt("sink", { from: "child" }, rig.sink, { config: { "topology.tick.tuple.freq.secs": null } });
    void rig.run(built, { config: { ...config, "topology.tick.tuple.freq.secs": 0.1 } });
    await expect.poll(() => rig.received[0]).toEqual([["__system", "__tick", -1, [0.1]]]);
  });

  test("readTuple, emitBolt and readTaskIds work inside process", async () => {
    const rig = new Rig();
    const child = rig.storm(
      boltOf(
        "Bolt",
        `
      other = storm.readTuple()
      while other.is_heartbeat_tuple(): storm.sync(); other = storm.readTuple()
      storm.emitBolt([tup.values + other.values], anchors=[tup, other])
      assert storm.readTaskIds() == [3]
      storm.ack(tup); storm.ack(other)`,
      ),
    );
    await rig.bolt(child, numbers(4), { config });
    expect([rig.received, rig.complaints]).toEqual([[[[0, 1]], [[2, 3]]], []]);
  });

  test("a spout that finishes may exit", async () => {
    const rig = new Rig();
    const child = rig.storm(
      "class S(storm.Spout):\n  def nextTuple(self): storm.emit([1]); storm.finish(); sys.exit(0)\nS().run()",
    );
    const { clean } = await rig.spout(child, { config });
    expect([clean, rig.received, rig.complaints]).toEqual([true, [[1]], []]);
  });

  test("abort stops the run with its message", async () => {
    const rig = new Rig();
    const { error } = await rig.bolt(rig.storm(boltOf("Bolt", "storm.abort('no such table')")), numbers(1), { config });
    expect(error.message).toBe("child (task 2) stopped the run: no such table");
  });
});

test("a script with a loop of its own speaks plain multilang", async () => {
  const rig = new Rig();
  const child = rig.storm(`
    conf, context = storm.initComponent()
    while True:
        tup = storm.readTuple()
        if tup.is_heartbeat_tuple(): storm.sync()
        else: storm.emit([context["componentid"]], anchors=[tup]); storm.ack(tup)`);
  await rig.bolt(child, numbers(1));
  expect([rig.received, rig.verdicts, rig.complaints]).toEqual([[["child"]], [["ack", 0]], []]);
});

describe("a slow process holds back no earlier emit or ack", () => {
  // It is stuck until the test has seen them, so this cannot pass by luck.
  test.each([
    ["sleeping", "while not os.path.exists('go'): time.sleep(0.005)"],
    ["in a Python loop", "while not os.path.exists('go'): pass"],
  ])("when it is %s", async (_name, stall) => {
    const rig = new Rig();
    const done = rig.bolt(
      rig.storm(boltOf("BasicBolt", `storm.emit(tup.values)\n      if tup.values == [499]:\n        ${stall}`)),
      numbers(500),
    );
    await expect.poll(() => [rig.received.length, rig.verdicts.length]).toEqual([500, 499]);
    rig.file("go", "");
    expect((await done).clean).toBe(true);
  });
});

describe("the user's own module storm wins", () => {
  const OWN = "import sys; sys.exit('my own copy')";

  test("beside the script", async () => {
    const rig = new Rig();
    rig.file("storm.py", OWN);
    expect((await rig.bolt(rig.storm(""), [])).error.message).toContain("my own copy");
  });

  test("in site-packages", async () => {
    const rig = new Rig();
    const version = /\d+\.\d+/.exec(execFileSync(python, ["-V"], { encoding: "utf8" }))[0];
    mkdirSync(join(rig.folder, `lib/python${version}/site-packages`), { recursive: true });
    rig.file(`lib/python${version}/site-packages/storm.py`, OWN);
    execFileSync(python, ["-m", "venv", "--without-pip", rig.folder]);
    const child = { ...rig.storm("", "python3"), env: { VIRTUAL_ENV: rig.folder } };
    expect((await rig.bolt(child, [])).error.message).toContain("my own copy");
  });
});
