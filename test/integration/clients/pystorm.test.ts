import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bolt, shellBolt, shellSpout, topology } from "../../../src/index.ts";
import { AWKWARD, numbers, Rig, statsOf } from "../../support/child-rig.ts";
import { listSpout } from "../../support/simulation.ts";
import { venvPython } from "../support/tools.ts";

/** A child of one pystorm class, with these members. */
function pystorm(rig, serializer, base, members, adapters = false) {
  const source = `import json, pystorm\nclass Child(pystorm.${base}):${members}\nChild(serializer="${serializer}").run()`;
  return {
    command: [venvPython, rig.file(`${base}.py`, source)],
    config: { "topology.multilang.serializer": serializer, "shamal.use.adapters": adapters },
  };
}

const ECHO = `
  def process(self, tup): self.emit(tup.values)`;

describe.each([
  ["json", false],
  ["json", true],
  ["msgpack", false],
])("pystorm with %s (--use-adapters: %s)", (serializer, adapters) => {
  const childOf = (rig, base, members) => pystorm(rig, serializer, base, members, adapters);

  test("[ci] Bolt reads fields by name, prints, logs and gets its task ids", async () => {
    const rig = new Rig();
    const child = childOf(
      rig,
      "Bolt",
      `
  def process(self, tup):
    print("printed", flush=True)
    assert self.emit([tup.values.value], need_task_ids=True) == [3]
    self.log(self.component_name, level="debug")`,
    );
    const { clean } = await rig.bolt(child, numbers(2000));
    expect([rig.received, clean, rig.complaints]).toEqual([numbers(2000), true, []]);
    expect(rig.at("info").filter((text) => text === "printed")).toHaveLength(2000);
    expect(rig.at("debug").filter((text) => text === "child")).toHaveLength(2000);
    expect(rig.log).toContain(adapters ? "speaks the batched dialect" : "speaks plain multilang");
  });

  describe.each([
    ["BatchingBolt", { "topology.tick.tuple.freq.secs": 0.1 }],
    ["TicklessBatchingBolt", {}],
  ])("%s", (base, ticks) => {
    test.each([true, false])("has its last batch flushed before the run ends (ids: %s)", async (tracked) => {
      const rig = new Rig();
      const child = childOf(
        rig,
        base,
        `
  secs_between_batches = 0.2
  def group_key(self, tup): return tup.values[0] % 2
  def process_batch(self, key, tups): self.emit([sum(tup.values[0] for tup in tups)])`,
      );
      const summary = await rig.bolt({ ...child, config: { ...child.config, ...ticks } }, numbers(25_000), { tracked });
      expect(rig.received.flat().reduce((sum, part) => sum + part)).toBe((25_000 * 24_999) / 2);
      expect([statsOf(summary, "child").acked, summary.clean, rig.complaints]).toEqual([25_000, true, []]);
    });
  });

  test("ReliableSpout replays inside its fail turn", async () => {
    const rig = new Rig();
    const child = childOf(
      rig,
      "ReliableSpout",
      `
  sent = 0
  def next_tuple(self):
    if self.sent < 500: self.emit([self.sent], tup_id=self.sent); self.sent += 1`,
    );
    const failed = new Set();
    const execute = (tuple, out) =>
      failed.size < failed.add(tuple.get("value")).size ? out.fail(tuple) : out.ack(tuple);
    const summary = await rig.spout(child, { sink: bolt({ create: () => ({ execute }) }), exitWhenIdleSecs: 0.5 });
    expect(statsOf(summary, "child")).toMatchObject({ emitted: 1000, failed: 500, acked: 500 });
    expect(rig.complaints).toEqual([]);
  });

  test("Spout and Bolt keep awkward values and ids, under LC_ALL=C", async () => {
    const rig = new Rig();
    // msgpack has no integer past 64 bits, and no lone surrogate.
    const texts = AWKWARD.filter((text) => serializer === "json" || !/^18446|^-1234|ud800/.test(text));
    rig.file("values.json", `[${texts}]`);
    const source = childOf(
      rig,
      "Spout",
      `
  todo = json.load(open("values.json"))
  def next_tuple(self):
    if self.todo: value = self.todo.pop(0); self.emit([value], tup_id=value)
  def ack(self, id): self.log("id " + json.dumps(id, separators=",:"))`,
    );
    const last = childOf(
      rig,
      "Bolt",
      `
  def process(self, tup): self.log("value " + json.dumps(tup.values[0], separators=",:"))`,
    );
    const built = topology("t", { config: { "topology.environment": { LC_ALL: "C", PYTHONCOERCECLOCALE: "0" } } })
      .spout("source", shellSpout({ ...source, outputs: ["value"] }))
      .bolt("last", { from: "source" }, shellBolt(last));
    await rig.run(built, { exitWhenIdleSecs: 0.5 });
    for (const kind of ["id ", "value "]) {
      expect(rig.at("info").filter((text) => text.startsWith(kind))).toEqual(texts.map((text) => kind + text));
    }
  });

  test("a tuple that raises again and again goes to the dead-letter file, and the rest flows", async () => {
    const rig = new Rig();
    const child = childOf(
      rig,
      "Bolt",
      `
  def process(self, tup): self.emit([13 // (tup.values[0] - 13)])`,
    );
    const { clean } = await rig.bolt(child, numbers(100), {
      replay: true,
      config: { "shamal.dead.letter.file": join(rig.folder, "dead") },
    });
    expect([rig.received.length, clean]).toEqual([99, true]);
    expect(JSON.parse(rig.read("dead"))).toMatchObject({
      values: [13],
      error: expect.stringContaining("ZeroDivisionError"),
    });
  });

  test("a bolt that also acks by hand gets one warning", async () => {
    const rig = new Rig();
    const { clean } = await rig.bolt(childOf(rig, "Bolt", "\n  def process(self, tup): self.ack(tup)"), numbers(50));
    expect([clean, rig.complaints]).toEqual([true, [expect.stringContaining("already acked or failed")]]);
  });

  test("a host set to the other serializer says which to set", async () => {
    const rig = new Rig();
    const child = childOf(rig, "Bolt", ECHO);
    const config = { ...child.config, "topology.multilang.serializer": serializer === "json" ? "msgpack" : "json" };
    const { error } = await rig.bolt({ ...child, config }, []);
    expect(error.message).toMatch(/fix: .*topology\.multilang\.serializer/);
  });
});

test("with msgpack, bytes stay bytes, text stays text, and NaN passes", async () => {
  const rig = new Rig();
  const rows = [[new Uint8Array([0, 255, 10])], ["text"], [Number.NaN], [2n ** 64n - 1n]];
  await rig.bolt(pystorm(rig, "msgpack", "Bolt", ECHO), rows);
  expect(rig.texts).toEqual(["[<0,255,10>]", '["text"]', "[NaN]", "[18446744073709551615]"]);
});

test("a field that pystorm cannot name is explained", async () => {
  const rig = new Rig();
  const built = topology("t")
    .spout("source", listSpout([], { outputs: ["user-id"] }))
    .bolt("child", { from: "source" }, shellBolt(pystorm(rig, "json", "Bolt", ECHO)));
  expect((await rig.run(built)).error.message).toContain("rename that field to a Python identifier");
});
