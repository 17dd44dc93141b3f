import { readdirSync } from "node:fs";
import { join } from "node:path";
import { testTopology } from "shamal/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { basicBolt, bolt, iterableSpout, RunError, shellBolt, shellSpout, topology } from "../../src/index.ts";
import { numbers, python } from "../support/child-rig.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { zip } from "../support/zip.ts";

const unused = shellSpout({ command: ["no-such-program"], outputs: ["n"], streams: { other: ["a", "b"] } });
const SUM = `
import storm
class Sum(storm.Bolt):
    held = []
    def process(self, tup):
        if tup.stream != "__tick": return storm.fail(tup) if tup.values == [13] else self.held.append(tup)
        storm.emit([sum(each.values[0] for each in self.held)], "sums", self.held)
        while self.held: storm.ack(self.held.pop())
Sum().run()`;

async function started(source, options) {
  const running = await testTopology(source, { resources: scratchFolder({ "sum.py": SUM }), ...options });
  onTestFinished(() => running.stop().catch(() => {}));
  return running;
}

const summing = (tickSecs) =>
  topology("t")
    .spout("source", unused)
    .bolt(
      "sum",
      { from: "source" },
      shellBolt({
        command: [python, "sum.py"],
        streams: { sums: ["total"] },
        config: { "topology.tick.tuple.freq.secs": tickSecs },
      }),
    );
const passing = basicBolt({ outputs: ["n"], create: () => ({ execute: (tuple, out) => void out.emit(tuple.values) }) });

test("collects streams, acks and failures, with a child's ticks on the fake clock", async () => {
  const running = await started(summing(10));
  await running.feed("source", [[1], { n: 2 }, [13]]);
  await running.advance(9999);
  expect([running.emitted("sum", "sums"), running.acked("source"), running.failed("source")]).toEqual([
    [],
    [],
    [{ n: 13 }],
  ]);
  await running.advance(1);
  expect([running.emitted("sum", "sums"), running.acked("sum")]).toEqual([[{ total: 3 }], [{ n: 2 }, { n: 1 }]]);
  expect(running.acked("source")).toHaveLength(2);
  await running.advance(3_600_000);
  expect(running.emitted("sum", "sums")).toHaveLength(361);
  expect((await running.stop()).clean).toBe(true);
});

test("timeouts and context.now follow the fake clock", async () => {
  const stamps = bolt({ outputs: ["at"], create: ({ now }) => ({ execute: (_tuple, out) => void out.emit([now()]) }) });
  const running = await started(
    topology("t").spout("source", unused).bolt("holder", { from: "source", stream: "other" }, stamps),
  );
  await running.advance(6100);
  await running.feed("source", [{ a: 1, b: 2 }], { stream: "other" });
  await running.advance(29_999);
  expect([running.emitted("holder"), running.failed("source")]).toEqual([[{ at: 6100 }], []]);
  await running.advance(1);
  expect(running.failed("source")).toEqual([{ a: 1, b: 2 }]);
  expect(running.logs.map(({ message }) => message).join()).toContain("timed out after 30 s");
});

test("a seed decides which tuples fail, and replays make up for them", async () => {
  async function failedWith(seed) {
    const built = topology("t")
      .spout("source", unused)
      .bolt("a", { from: "source" }, passing, { parallelism: 3 })
      .bolt("b", { from: "a" }, passing);
    const running = await started(built, { seed, failures: { b: 0.25 }, replays: 50 });
    await running.feed("source", numbers(400));
    expect([running.acked("source").length, running.emitted("b").length]).toEqual([400, 400]);
    return running
      .failed("b")
      .map(({ n }) => n)
      .sort();
  }
  const [first, again, other] = [await failedWith(7), await failedWith(7), await failedWith(8)];
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
  expect(first.length / (400 + first.length)).toBeCloseTo(0.25, 1);
});

test("a real spout runs its own code, with its backoff on the fake clock", async () => {
  const source = iterableSpout({ outputs: ["n"], source: () => [[1]], replayDelayMs: 5000 });
  const running = await started(topology("t").spout("source", source).bolt("b", { from: "source" }, passing), {
    realSpouts: ["source"],
    failures: { b: 1 },
  });
  await running.until(() => running.failed("source").length === 1);
  await expect(running.until(() => running.failed("source").length === 2, { timeoutMs: 100 })).rejects.toThrow(
    "still false",
  );
  await running.advance(5000);
  await running.until(() => running.failed("source").length === 2);
});

test("mistakes in a test are named", async () => {
  const running = await started(summing(10));
  expect(() => running.emitted("sum")).toThrow('has no stream "default". There are: "sums"');
  expect(() => running.acked("sun")).toThrow('Did you mean "sum"?');
  await expect(running.feed("source", { n: 1 })).rejects.toThrow("It takes a list of tuples");
  await expect(started(summing(10), { failure: { sum: 1 } })).rejects.toThrow('Did you mean "failures"?');
  await expect(running.feed("source", [{ m: 1 }])).rejects.toThrow('has no field "m"');
  await expect(started(summing(10), { failures: { source: 1 } })).rejects.toThrow('there is no bolt "source"');
  await expect(started(summing(10), { realSpouts: ["source"] })).rejects.toThrow(RunError);
});

test("what was unpacked from a jar is removed when the test stops, or is refused", async () => {
  const folder = scratchFolder();
  const yaml = "name: t\nspouts: [{ id: source, command: [cat], outputs: [n] }]";
  vi.stubEnv("TMPDIR", folder);
  onTestFinished(() => vi.unstubAllEnvs());
  const running = await testTopology(zip(join(folder, "t.jar"), { "t.yaml": yaml }));
  const unpacked = () => readdirSync(folder).filter((name) => name.startsWith("shamal-jar-"));
  expect(unpacked()).toHaveLength(1);
  await running.stop();
  await expect.poll(unpacked).toEqual([]);
  await expect(testTopology(join(folder, "t.jar"), { realSpouts: ["absent"] })).rejects.toThrow("there is no spout");
  await expect.poll(unpacked).toEqual([]);
});
