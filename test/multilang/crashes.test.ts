import { join } from "node:path";
import process from "node:process";
import { describe, expect, test } from "vitest";
import { iterableSpout, shellBolt, spout, topology } from "../../src/index.ts";
import { isAlive, numbers, Rig, statsOf } from "../support/child-rig.ts";

const distinct = (rows) => [...new Set(rows.flat())].sort((a, b) => a - b);

test("a crash fails the child's tuples at once, and restarts that task alone", async () => {
  const rig = new Rig();
  const child = rig.plain(`
    handshake()
    for each in tuples():
        if each["tuple"] == [7] and first_life():
            print("last words", file=sys.stderr); sys.exit(3)
        echo(each)`);
  const built = topology("t")
    .spout("source", iterableSpout({ outputs: ["n"], source: () => numbers(100) }))
    .bolt("child", { from: "source" }, shellBolt({ outputs: ["n"], ...child }), { parallelism: 3 })
    .bolt("sink", { from: "child" }, rig.sink);
  const summary = await rig.run(built, { config: { "topology.enable.message.timeouts": false } });
  expect([distinct(rig.received), summary.clean, rig.pids().length]).toEqual([numbers(100).flat(), true, 4]);
  expect(rig.complaints).toEqual([
    expect.stringMatching(/exited with code 3[\s\S]*in hand: \[7\] from source:default[\s\S]*last words\nrestarting/),
  ]);
});

test("what a child sent just before it exited still counts", async () => {
  const rig = new Rig();
  await rig.bolt(rig.plain("handshake(); each = next(tuples()); ack(each); os._exit(0)"), numbers(1));
  expect(rig.verdicts).toEqual([["ack", 0]]);
});

test("a child that closes its stdout is replaced", async () => {
  const rig = new Rig();
  const child = rig.plain(
    "handshake()\nfor each in tuples():\n  if first_life(): os.close(1); time.sleep(600)\n  echo(each)",
  );
  await rig.bolt(child, numbers(1), { replay: true });
  expect([rig.received, rig.at("error")]).toEqual([[[0]], [expect.stringContaining("closed its stdout")]]);
});

test.each(["plain", "storm"])(
  "a %s child that hangs is replaced after its own timeout, with the tuple in hand",
  async (client) => {
    const rig = new Rig();
    const hang =
      "values == [2] and not os.path.exists('once') and (open('once', 'w'), time.sleep(0.05), os.kill(os.getpid(), signal.SIGSTOP))";
    const child =
      client === "plain"
        ? rig.plain(`handshake()\nfor each in tuples():\n  values = each["tuple"]; ${hang}; echo(each)`)
        : rig.storm(
            `class B(storm.BasicBolt):\n  def process(self, tup): values = tup.values; ${hang}; storm.emit(values)\nB().run()`,
          );
    await rig.bolt({ ...child, config: { "topology.subprocess.timeout.secs": 1 } }, numbers(5), { replay: true });
    expect(distinct(rig.received)).toEqual(numbers(5).flat());
    expect(rig.complaints).toEqual([
      expect.stringMatching(
        /hung: it was silent for 1 s[\s\S]*in hand: \[2\][\s\S]*topology\.subprocess\.timeout\.secs/,
      ),
    ]);
    expect(isAlive(rig.pids()[0])).toBe(false);
  },
);

test("untracked tuples lost in a crash are counted", async () => {
  const rig = new Rig();
  const child = rig.plain("handshake()\nfor each in tuples():\n  if each['tuple'] == [5]: sys.exit(1)\n  echo(each)");
  const { clean, losses } = await rig.bolt(child, numbers(50), { tracked: false });
  expect(clean).toBe(false);
  expect(losses).toEqual([
    expect.stringMatching(`^child \\(task 2\\): ${50 - rig.received.length} untracked tuples? lost to a crash`),
  ]);
});

describe("a poison tuple", () => {
  const DIES =
    "handshake()\nfor each in tuples():\n  if each['tuple'] == [13]: sys.exit('cannot take 13')\n  echo(each)";
  const innocent = numbers(200)
    .flat()
    .filter((n) => n !== 13);

  test.each([
    ["exits", (rig) => rig.plain(DIES)],
    [
      "fails it first, as pystorm does",
      (rig) =>
        rig.plain(`
      handshake()
      for each in tuples():
          if each["tuple"] == [13]:
              send(command="error", msg="cannot take 13"); send(command="sync"); send(command="fail", id=each["id"]); time.sleep(0.05); sys.exit(1)
          echo(each)`),
    ],
    [
      "dies with acks unsent",
      (rig) =>
        rig.storm(`
      class B(storm.BasicBolt):
          def process(self, tup):
              if tup.values == [13]: print("cannot take 13"); os._exit(1)
              storm.emit(tup.values)
      B().run()`),
    ],
    [
      "dies later, on a thread",
      (rig) =>
        rig.plain(`
      import threading
      def work(each):
          if each["tuple"] == [13]: os.write(2, b"cannot take 13"); os._exit(1)
          send(command="emit", tuple=each["tuple"], anchors=[each["id"]], need_task_ids=False); ack(each)
      handshake()
      for each in tuples(): threading.Timer(0.005, work, [each]).start()`),
    ],
  ])("goes to the dead-letter file and is acked, when the child %s", async (_name, childIn) => {
    const rig = new Rig();
    const config = { "shamal.dead.letter.file": join(rig.folder, "dead.jsonl") };
    const summary = await rig.bolt({ ...childIn(rig), config }, numbers(200), { replay: true });
    expect([distinct(rig.received), summary.clean, statsOf(summary, "source").acked]).toEqual([innocent, true, 200]);
    expect(JSON.parse(rig.read("dead.jsonl"))).toMatchObject({
      version: 1,
      component: "child",
      source: "source",
      values: [13],
      error: expect.stringContaining("cannot take 13"),
    });
    expect(rig.at("error").at(-1)).toContain("alone has ended a child 3 times");
  });

  test("goes to the dead-letter stream", async () => {
    const rig = new Rig();
    const config = { "shamal.dead.letter.stream": "dead", "shamal.poison.max.crashes": 1 };
    const built = topology("t")
      .spout("source", iterableSpout({ outputs: ["n"], source: () => numbers(30) }))
      .bolt(
        "child",
        { from: "source" },
        shellBolt({ ...rig.plain(DIES), outputs: ["n"], streams: { dead: ["values", "error"] }, config }),
        { parallelism: 2 },
      )
      .bolt("sink", { from: "child", stream: "dead" }, rig.sink);
    expect((await rig.run(built)).clean).toBe(true);
    expect(rig.received).toEqual([[[13], expect.stringContaining("cannot take 13")]]);
  });

  test.each([
    ["no route", {}, "set shamal.dead.letter.file"],
    [
      "a route that fails",
      { "shamal.dead.letter.file": "/no/such/folder/dead" },
      "its dead-letter route did not take it",
    ],
  ])("is never dropped with %s: the pauses grow, and the rest flows", async (_name, config, advice) => {
    const rig = new Rig();
    void rig.bolt({ ...rig.plain(DIES), config }, numbers(200), { replay: true });
    await expect.poll(() => rig.log).toContain(advice);
    await expect.poll(() => distinct(rig.received)).toEqual(innocent);
    const summary = await rig.stop();
    const pauses = [...rig.log.matchAll(/restarting in (\d+) ms/g)].map(([, ms]) => Number(ms));
    expect(pauses[2]).toBeGreaterThan(pauses[0]);
    expect([statsOf(summary, "source").acked, summary.clean]).toEqual([199, false]);
  });
});

test("children that ignore EOF and SIGTERM, and their own children, are gone when the run is", async () => {
  const rig = new Rig();
  const child = rig.plain(`
    import subprocess
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    grandchild = subprocess.Popen(["sleep", "600"])
    try:
        handshake()
        for each in tuples(): emit([grandchild.pid]); ack(each)
    finally:
        time.sleep(600)`);
  await rig.bolt(child, numbers(1));
  await expect.poll(() => [...rig.pids(), rig.received[0][0]].map(isAlive)).toEqual([false, false]);
});

test("a child is given time to finish when its input closes", async () => {
  const rig = new Rig();
  const child = rig.storm('storm.BasicBolt().run()\ntime.sleep(0.2); open("saved", "w").write("yes")');
  await rig.bolt(child, numbers(1));
  expect([rig.read("saved"), rig.complaints]).toEqual(["yes", []]);
});

test("a child killed from outside loses no tracked tuple", async () => {
  const rig = new Rig();
  const child = rig.storm(
    "class B(storm.BasicBolt):\n  def process(self, tup): time.sleep(0.001); storm.emit(tup.values)\nB().run()",
  );
  const done = rig.bolt(child, numbers(1000), { replay: true });
  await expect.poll(() => rig.received.length).toBeGreaterThan(50);
  process.kill(rig.pids()[0], "SIGKILL");
  expect([(await done).clean, distinct(rig.received).length]).toEqual([true, 1000]);
  expect(rig.at("error")).toEqual([expect.stringContaining("was killed by SIGKILL")]);
});

test("a bolt whose last word before a heartbeat's answer is an error lives", async () => {
  const rig = new Rig();
  const child = rig.plain('handshake()\nfor each in tuples(): ack(each); send(command="error", msg="noted")');
  const once = spout({ outputs: ["value"], create: () => ({ activate: (out) => void out.emit([1]), next() {} }) });
  const built = topology("t").spout("s", once).bolt("child", { from: "s" }, shellBolt(child));
  const { clean } = await rig.run(built, { durationSecs: 3, config: { "topology.subprocess.timeout.secs": 0.75 } });
  expect([clean, rig.pids().length, rig.complaints]).toEqual([true, 1, ["noted"]]);
});

test("a batching bolt's suspects are narrowed down in groups", async () => {
  const rig = new Rig();
  const child = rig.plain(`
    handshake(); held = []
    for each in tuples():
        if each["stream"] != "__tick": held.append(each); continue
        assert all(other["tuple"] != [13] for other in held)
        if held: log("flush")
        while held: echo(held.pop())`);
  const config = { "topology.tick.tuple.freq.secs": 0.25, "shamal.dead.letter.file": join(rig.folder, "dead") };
  const { clean } = await rig.bolt({ ...child, config }, numbers(300), { replay: true });
  expect([clean, distinct(rig.received).length, JSON.parse(rig.read("dead")).values]).toEqual([true, 299, [13]]);
  expect(rig.at("info").filter((line) => line === "flush").length).toBeLessThan(50);
});

test("a batched child that dies with acks unsent is not said to have been on one certain tuple", async () => {
  const rig = new Rig();
  await rig.bolt(
    rig.storm("class B(storm.BasicBolt):\n  def process(self, tup): tup.values == [700] and os._exit(1)\nB().run()"),
    numbers(1000),
  );
  expect(rig.at("error")[0]).toMatch(/in hand: \[\d+\] from source:default, or one of [\d,]+ more tuples/);
});
