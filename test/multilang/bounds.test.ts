import { describe, expect, test } from "vitest";
import { basicBolt, shellBolt, spout, topology } from "../../src/index.ts";
import { numbers, Rig, statsOf } from "../support/child-rig.ts";

function flatOut(rig, child, tracked, options) {
  let id = 0;
  const next = (out) => void out.emit(["x".repeat(1000)], tracked ? { id: id++ } : {});
  const source = spout({ outputs: ["value"], create: () => ({ next }) });
  return rig.run(
    topology("t")
      .spout("source", source)
      .bolt("child", { from: "source" }, shellBolt({ outputs: ["value"], ...child })),
    options,
  );
}

describe.each([true, false])("under a flat-out spout (ids: %s)", (tracked) => {
  test.each([
    [
      "a plain child that drains its pipe",
      (rig) => rig.plain("handshake()\nfor each in tuples(): time.sleep(0.02); echo(each)"),
    ],
    [
      "a child that reports an error and a sync with each tuple",
      (rig) =>
        rig.plain(
          'handshake()\nfor each in tuples(): time.sleep(0.02); send(command="error", msg="e"); send(command="sync"); echo(each)',
        ),
    ],
    [
      "a batched child",
      (rig) => rig.storm("class B(storm.BasicBolt):\n  def process(self, tup): time.sleep(0.02)\nB().run()"),
    ],
  ])("%s is sent little more than it has done, and lives", async (_name, childIn) => {
    const rig = new Rig();
    void flatOut(rig, childIn(rig), tracked, { config: { "topology.subprocess.timeout.secs": 1 } });
    await expect.poll(() => statsOf(rig.stats, "child")?.acked).toBeGreaterThan(70);
    expect(statsOf(rig.stats, "source").emitted - statsOf(rig.stats, "child").acked).toBeLessThan(100);
    const summary = await rig.stop();
    expect(statsOf(summary, "child")).toMatchObject({ acked: statsOf(summary, "source").emitted, restarts: 0 });
  });

  test.each([
    [
      "an async child",
      {},
      `
      import queue, threading
      work, lock = queue.Queue(), threading.Lock()
      def settle():
          while True:
              each = work.get(); time.sleep(0.002); ack(each)
      handshake(); threading.Thread(target=settle, daemon=True).start()
      for each in tuples():
          work.put(each); assert work.qsize() <= 200`,
    ],
    [
      "a child that acks on ticks",
      { "topology.tick.tuple.freq.secs": 0.1 },
      `
      handshake(); held = []
      for each in tuples():
          held.append(each); assert len(held) <= 201
          while each["stream"] == "__tick" and held: ack(held.pop())`,
    ],
  ])("%s never holds more than the cap", async (_name, config, source) => {
    const rig = new Rig();
    void flatOut(rig, rig.plain(source), tracked, { config: { ...config, "shamal.multilang.max.unsettled": 200 } });
    await expect.poll(() => statsOf(rig.stats, "child")?.acked).toBeGreaterThan(500);
    expect([(await rig.stop()).clean, rig.complaints]).toEqual([true, []]);
  });
});

test("a child that never acks gets everything, and one warning", async () => {
  const rig = new Rig();
  const child = rig.storm("class B(storm.Bolt):\n  def process(self, tup): storm.emit(tup.values)\nB().run()");
  const { clean } = await rig.bolt(child, numbers(39_000), { tracked: false });
  expect([rig.received.length, clean]).toEqual([39_000, true]);
  expect(rig.complaints).toEqual([expect.stringContaining("holds 10,000 tuples that it has not acked or failed")]);
});

test.each([true, false])(
  "a child may hold more than the cap and the ring before it acks (ids: %s)",
  async (tracked) => {
    const rig = new Rig();
    const child = rig.storm(`
    held = []
    class Hoarder(storm.Bolt):
        def process(self, tup):
            held.append(tup)
            if len(held) == 35000:
                storm.emit([len(held)], anchors=held)
                for each in held: storm.ack(each)
    Hoarder().run()`);
    const summary = await rig.bolt(child, numbers(35_000), { tracked });
    expect([rig.received, statsOf(summary, "child").acked, rig.complaints.length]).toEqual([[[35_000]], 35_000, 1]);
    expect(rig.verdicts.filter(([verdict]) => verdict === "ack")).toHaveLength(tracked ? 35_000 : 0);
  },
);

test("large tuples that are acked after their ids have expired leave the cap as they found it", async () => {
  const rig = new Rig();
  const child = rig.storm(`
    held = []
    class Batcher(storm.Bolt):
        def process(self, tup):
            held.append(tup)
            if len(held) == 48:
                while held: storm.ack(held.pop())
    Batcher().run()`);
  const rows = Array(96).fill(["x".repeat(2 ** 20)]);
  const summary = await rig.bolt(child, rows, { tracked: false, config: { "shamal.multilang.max.unsettled": 12_500 } });
  expect([statsOf(summary, "child").acked, rig.complaints]).toEqual([96, []]);
});

test("an ack after the tuple's tree has timed out is legal", async () => {
  const rig = new Rig();
  const child = rig.plain("handshake()\nfor each in tuples(): time.sleep(0.8); echo(each)");
  await rig.bolt(child, numbers(1), { config: { "topology.message.timeout.secs": 0.2, "shamal.strict": true } });
  expect([rig.verdicts, rig.received, rig.complaints.length]).toEqual([[["fail", 0]], [[0]], 1]);
});

test("a child that emits 10,000 times a tuple, awaiting each reply while its input is full, completes", async () => {
  const rig = new Rig();
  const child = rig.plain(`
    handshake()
    for each in tuples():
        for n in range(10000): emit([n], anchors=[each["id"]])
        ack(each)`);
  await rig.bolt(child, new Array(3).fill(["x".repeat(200_000)]));
  expect([rig.received.length, rig.verdicts.length, rig.complaints]).toEqual([30_000, 3, []]);
});

test("a child that floods a slow bolt is paused, and is not taken for hung meanwhile", async () => {
  const rig = new Rig();
  const flood = rig.storm(
    "class B(storm.BasicBolt):\n  def process(self, tup):\n    for n in range(100000): storm.emit([n])\nB().run()",
  );
  let release = () => {};
  const gate = new Promise((resolve) => {
    release = resolve;
  });
  const gated = basicBolt({ create: () => ({ execute: () => gate }) });
  const once = spout({
    outputs: ["value"],
    create: () => ({ activate: (out) => void out.emit([1]), next: (out) => out.finish() }),
  });
  const built = topology("t")
    .spout("s", once)
    .bolt("child", { from: "s" }, shellBolt({ outputs: ["n"], ...flood }))
    .bolt("gated", { from: "child" }, gated);
  const done = rig.run(built, {
    config: { "topology.executor.receive.buffer.size": 100, "topology.subprocess.timeout.secs": 1 },
  });
  await expect.poll(() => rig.stats.elapsedSecs).toBeGreaterThan(2.5);
  expect(statsOf(rig.stats, "child").emitted).toBeLessThan(20_000);
  release();
  expect([statsOf(await done, "gated").acked, rig.complaints]).toEqual([100_000, []]);
});

test("time for which the host's loop is blocked does not count against a child", async () => {
  const rig = new Rig();
  const block = () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);
  const blocker = basicBolt({ create: () => ({ execute: block }) });
  const child = rig.storm(
    "class S(storm.Spout):\n  def nextTuple(self): storm.emit([1]); time.sleep(0.1); storm.finish()\nS().run()",
  );
  await rig.spout(child, { sink: blocker, config: { "topology.subprocess.timeout.secs": 1 } });
  expect([rig.pids().length, rig.complaints]).toEqual([1, []]);
});

test.each([
  ["in lines", '("x" * 99 + "\\n") * 10000'],
  ["in one line", '"x" * 1000000'],
])("100 MB of stderr within one tuple, %s, finishes, and the log says what it dropped", async (_name, megabyte) => {
  const rig = new Rig();
  const child = rig.plain(
    `handshake()\nfor each in tuples():\n  for _ in range(100): sys.stderr.write(${megabyte})\n  echo(each)`,
  );
  await rig.bolt(child, numbers(1));
  expect(rig.verdicts).toEqual([["ack", 0]]);
  const logged = rig.at("info").join("").length;
  const dropped = rig
    .at("warn")
    .map((text) => Number(/^dropped .* lines? \((.*) characters/.exec(text)[1].replaceAll(",", "")));
  expect(logged).toBeLessThan(20e6);
  expect(dropped.reduce((sum, count) => sum + count, logged) / 1e8).toBeCloseTo(1, 2);
});
