import { describe, expect, test } from "vitest";
import { shellBolt, shellSpout, spout, topology } from "../../src/index.ts";
import { isAlive, numbers, Rig } from "../support/child-rig.ts";

const untracked = (config = {}) => ({ tracked: false, config });

describe("untracked tuples that a child holds at the end", () => {
  const late = (secs) => `
    import threading
    def finish(each): send(command="emit", tuple=each["tuple"], need_task_ids=False); ack(each)
    handshake()
    for each in tuples(): threading.Timer(${secs}, finish, [each]).start()`;

  test("are waited for while it works on them", async () => {
    const rig = new Rig();
    const { clean } = await rig.bolt(
      rig.plain(late(4)),
      numbers(2),
      untracked({ "shamal.subprocess.stop.timeout.secs": 0.1 }),
    );
    expect([rig.received.length, clean, rig.complaints]).toEqual([2, true, []]);
  });

  test("are waited for while it keeps itself alive with syncs", async () => {
    const rig = new Rig();
    const child = rig.plain(
      'handshake()\nfor each in tuples():\n  for _ in range(8): send(command="sync"); time.sleep(0.5)\n  echo(each)',
    );
    const { clean } = await rig.bolt(child, numbers(1), untracked());
    expect([rig.verdicts, rig.received, clean, rig.complaints]).toEqual([[], [[0]], true, []]);
  });

  test.each([
    ["it has to be ended", late(600), 2],
    ["it acks others", "handshake()\nfor each in tuples(): each['tuple'] == [0] and ack(each)", 1],
  ])("are a loss if %s", async (_name, source, count) => {
    const rig = new Rig();
    const config = { "topology.message.timeout.secs": 0.2, "shamal.subprocess.stop.timeout.secs": 0.3 };
    const { losses } = await rig.bolt(rig.plain(source), numbers(2), untracked(config));
    expect(losses).toEqual([expect.stringContaining(`${count} untracked tuple`)]);
  });
});

test("a child that must be ended by a signal is reported, with the setting", async () => {
  const rig = new Rig();
  await rig.bolt(rig.storm("storm.BasicBolt().run(); time.sleep(600)"), [], {
    config: { "shamal.subprocess.stop.timeout.secs": 0.1 },
  });
  expect(rig.complaints).toEqual([
    expect.stringMatching(/not exited 0\.1 s after.*shamal\.subprocess\.stop\.timeout\.secs/),
  ]);
});

test("a descendant in a process group of its own ends with the child", async () => {
  const rig = new Rig();
  const child = rig.plain(
    'import subprocess; log(subprocess.Popen(["sleep", "600"], preexec_fn=os.setpgrp).pid); handshake(); list(tuples())',
  );
  await rig.bolt(child, []);
  await expect.poll(() => isAlive(Number(rig.at("info")[0]))).toBe(false);
  expect(rig.at("info")).toEqual([expect.stringMatching(/^\d+$/)]);
});

describe("a spout that loops in nextTuple", () => {
  const looping = (emit) =>
    `class S(storm.Spout):\n  def nextTuple(self):\n    for n in range(10**9): ${emit}\nS().run()`;

  test("can be stopped", async () => {
    const rig = new Rig();
    await rig.spout(rig.storm(looping("storm.emit([n]); time.sleep(0.01)")), { durationSecs: 0.2 });
    expect(rig.complaints).toEqual([
      expect.stringMatching(/went on emitting after it was told to stop[\s\S]*instead of looping/),
    ]);
  });

  test("cannot pile up verdicts without end", async () => {
    const rig = new Rig();
    const { error } = await rig.run(
      topology("t").spout("s", shellSpout({ ...rig.storm(looping("storm.emit([], id=n)")), outputs: [] })),
    );
    expect(error.message).toContain("1,000,000 verdicts are waiting for the child to end its turn");
  });
});

describe("a run is not clean", () => {
  test("if a spout only crashes", async () => {
    const rig = new Rig();
    void rig.spout(rig.storm("class S(storm.Spout):\n  def nextTuple(self): 1 / 0\nS().run()"));
    await expect.poll(() => rig.pids().length).toBeGreaterThan(2);
    expect((await rig.stop()).losses).toEqual([expect.stringMatching(/restarts in a row brought no tuple/)]);
  });

  test("if what a bolt emits on a tick is refused", async () => {
    const rig = new Rig();
    const child = shellBolt(
      rig.storm("class B(storm.BasicBolt):\n  def process(self, tup): storm.emit([1])\nB().run()"),
    );
    const built = topology("t")
      .spout("idle", spout({ outputs: [], create: () => ({ next() {} }) }))
      .bolt("b", { from: "idle" }, child);
    void rig.run(built, { config: { "topology.tick.tuple.freq.secs": 0.05 } });
    await expect.poll(() => rig.log).toContain("does not declare");
    expect((await rig.stop()).losses).toEqual([expect.stringMatching(/ticks? failed by an error/)]);
  });
});
