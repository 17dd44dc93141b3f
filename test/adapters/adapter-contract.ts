// What the Ruby and the JavaScript adapter must both do. Each language's test file supplies the scripts.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bolt, shellBolt, shellSpout, spout, topology } from "../../src/index.ts";
import { launchOf } from "../../src/multilang/launch.ts";
import { shamal } from "../cli/shamal.ts";
import { AWKWARD, numbers, Rig } from "../support/child-rig.ts";
import { listSpout } from "../support/simulation.ts";

export const DIALECTS = [
  ["the batched dialect", { "shamal.multilang.batching": true, "shamal.strict": true }],
  ["plain multilang", { "shamal.multilang.batching": false, "shamal.strict": true }],
];

const HARD_VALUES = [
  ...AWKWARD,
  "NaN",
  "[Infinity,-Infinity]",
  '"\\udc00\\\\ud800"',
  "[".repeat(200) + "]".repeat(200),
];
const canonical = (text) => text.replace(/\\u(d83d|de00|00e9|2028)/g, (escaped) => JSON.parse(`"${escaped}"`));

/** The child is task 2, and feeds tasks 3 and 4 by the parity of the first field. */
export function fanOut(rig, child, rows, options) {
  const custom =
    ({ tasks }) =>
    ([n]) =>
      tasks[n % 2];
  const built = topology("t")
    .spout("source", listSpout(rows, { verdicts: rig.verdicts }))
    .bolt("child", { from: "source" }, shellBolt({ outputs: ["value"], ...child }))
    .bolt("sink", { from: "child", grouping: { custom } }, rig.sink, { parallelism: 2 });
  return rig.run(built, options);
}

/** Records each tuple, and fails the first delivery of each odd number. */
function fickleSink(rig) {
  const seen = new Set();
  function execute(tuple, out) {
    const [value] = tuple.values;
    rig.received.push(tuple.values);
    out[value % 2 === 1 && !seen.has(value) ? "fail" : "ack"](tuple);
    seen.add(value);
  }
  return bolt({ create: () => ({ execute }) });
}

const FIRST_FAILS = [
  ["fail", 0],
  ["ack", 1],
];

/** `child(rig, source)` makes a component of a script. `respell` undoes what the language does to a spelling. */
export function adapterContract({ child, scripts, respell = (text) => text, page, language, pageFiles }) {
  describe.each(DIALECTS)("in %s", (dialect, config) => {
    test("task ids are right, however many emits follow", async () => {
      const rig = new Rig();
      await fanOut(rig, child(rig, scripts.logsRoutesOf10000), numbers(1), { config });
      expect([rig.complaints, rig.at("info")]).toEqual([
        [],
        [JSON.stringify(numbers(10_000).map(([n]) => [3 + (n % 2)]))],
      ]);
      expect(rig.log).toContain(`speaks ${dialect}`);
    });

    test("emit takes its values as they are at the call", async () => {
      const rig = new Rig();
      await rig.bolt(child(rig, scripts.reusesItsArray), numbers(1), { config });
      expect(rig.received).toEqual(numbers(100).map((n) => [{ n }]));
    });

    test("small and large tuples keep their order", async () => {
      const rig = new Rig();
      const rows = [1, 40, 5000, 11_000, 100_000, 3, 40_000, 0].map((length) => ["é😀x".repeat(length)]);
      await rig.bolt(child(rig, scripts.echo), rows, { config });
      expect([rig.received, rig.complaints]).toEqual([rows, []]);
    });

    test("prints and subprocesses reach the log, and not the protocol", async () => {
      const rig = new Rig();
      await rig.bolt(child(rig, scripts.prints), numbers(1), { config });
      expect([rig.at("info"), rig.verdicts]).toEqual([["early", '{"command": "ack"}', "end"], [["ack", 0]]]);
    });

    test.each(scripts.failOnZero)("%s is reported, and fails that input alone", async (_name, source, report) => {
      const rig = new Rig();
      await rig.bolt(child(rig, source), numbers(2), { config });
      expect([rig.verdicts.sort((a, b) => a[1] - b[1]), rig.pids().length]).toEqual([FIRST_FAILS, 1]);
      expect(rig.complaints).toEqual([expect.stringMatching(report)]);
      expect(rig.complaints[0]).not.toContain("/adapters/");
    });

    test("a bolt anchors to several tuples, on named and direct streams", async () => {
      const rig = new Rig();
      const streams = { named: ["value"], chosen: ["value"] };
      const heard = [];
      const judge = bolt({
        create: () => ({
          execute(tuple, out) {
            heard.push(tuple.values);
            out[tuple.stream === "chosen" ? "fail" : "ack"](tuple);
          },
        }),
      });
      const inputs = [
        { from: "child", stream: "named", grouping: "global" },
        { from: "child", stream: "chosen", grouping: "direct" },
      ];
      const built = topology("t")
        .spout("source", listSpout(numbers(2), { verdicts: rig.verdicts }))
        .bolt("child", { from: "source" }, shellBolt({ ...child(rig, scripts.joins), streams, direct: ["chosen"] }))
        .bolt("judge", inputs, judge, { parallelism: 2 });
      await rig.run(built, { config });
      expect([heard.sort(), rig.verdicts.map(([verdict]) => verdict)]).toEqual([
        [["both"], ["direct"]],
        ["fail", "fail"],
      ]);
    });

    test("a tick goes to its own function", async () => {
      const rig = new Rig();
      const built = topology("t")
        .spout("idle", spout({ outputs: ["value"], create: () => ({ next() {} }) }))
        .bolt("child", { from: "idle" }, shellBolt({ ...child(rig, scripts.ticks), outputs: ["value"] }))
        .bolt("sink", { from: "child" }, rig.sink, { config: { "topology.tick.tuple.freq.secs": null } });
      void rig.run(built, { config: { ...config, "topology.tick.tuple.freq.secs": 0.1 } });
      await expect.poll(() => rig.received[0]).toEqual([["__system", "__tick", -1, [0.1]]]);
    });

    test.each(["echo", "naturalEcho"])("%s keeps awkward values, under LC_ALL=C", async (name) => {
      const rig = new Rig();
      rig.file("values.json", `[${HARD_VALUES}]`);
      const source = rig.storm(
        'storm.Spout.nextTuple = lambda _: [[storm.emit([value]) for value in json.load(open("values.json"))], storm.finish()]\nstorm.Spout().run()',
      );
      const built = topology("t")
        .spout("source", shellSpout({ ...source, outputs: ["value"] }))
        .bolt("echo", { from: "source" }, shellBolt({ ...child(rig, scripts[name]), outputs: ["value"] }))
        .bolt("sink", { from: "echo" }, rig.sink);
      await rig.run(built, { config: { ...config, "topology.environment": { LC_ALL: "C" } } });
      expect([rig.texts.map(respell), rig.complaints]).toEqual([HARD_VALUES.map((text) => `[${canonical(text)}]`), []]);
    });

    test("a spout's ids come back as they were, and it may finish", async () => {
      const rig = new Rig();
      const { clean } = await rig.spout(child(rig, scripts.checksItsIds), { config });
      expect([clean, rig.at("info"), rig.complaints]).toEqual([true, ["all the same"], []]);
    });

    test("a spout keeps to its credit", async () => {
      const rig = new Rig();
      const hoarder = bolt({ create: () => ({ execute: (tuple) => void rig.received.push(tuple.values) }) });
      const limits = { "topology.max.spout.pending": 7, "topology.message.timeout.secs": 1 };
      await rig.spout(child(rig, scripts.countsUntilFailed), { sink: hoarder, config: { ...config, ...limits } });
      expect(rig.at("info")[0]).toBe("7");
    });

    test("abort stops the run with its message", async () => {
      const rig = new Rig();
      const { error } = await rig.bolt(child(rig, scripts.aborts), numbers(1), { config });
      expect(error.message).toBe("child (task 2) stopped the run: no such table");
    });

    test("a source is replayed where it fails, and finishes", async () => {
      const rig = new Rig();
      const options = { sink: fickleSink(rig), config: { ...config, count: 500 } };
      const { clean } = await rig.spout(child(rig, scripts.source), options);
      const expected = numbers(500).flatMap((row) => (row[0] % 2 ? [row, row] : [row]));
      expect([clean, rig.received.sort((a, b) => a[0] - b[0]), rig.complaints]).toEqual([true, expected, []]);
    });

    test("a source that waits for data holds back no replay, and no stop", async () => {
      const rig = new Rig();
      void rig.spout(child(rig, scripts.stalledSource), { sink: fickleSink(rig), config });
      await expect.poll(() => rig.received).toEqual([[1], [1]]);
      expect([(await rig.stop()).clean, rig.complaints]).toEqual([true, []]);
    });

    test("a source that breaks stops the run, and says where", async () => {
      const rig = new Rig();
      const { error } = await rig.spout(child(rig, scripts.brokenSource), { config });
      expect(error.message).toMatch(/stopped the run: .*disk on fire\n.*child1\.\w+:\d/);
    });
  });

  // It is stuck until the test has seen them, so this cannot pass by luck.
  test.each(scripts.stallAt499)("a process that is %s holds back no earlier emit or ack", async (_name, source) => {
    const rig = new Rig();
    const done = rig.bolt(child(rig, source), numbers(500));
    await expect.poll(() => [rig.received.length, rig.verdicts.length]).toEqual([500, 499]);
    rig.file("go", "");
    expect((await done).clean).toBe(true);
  });

  test("another host hears the pid first and only plain multilang, and its EOF ends the child", async () => {
    const rig = new Rig();
    const { command, cwd, env } = launchOf({ ...child(rig, scripts.lingers), env: {} }, rig.folder, {});
    const process = spawn(command[0], command.slice(1), { cwd, env });
    onTestFinished(() => void process.kill("SIGKILL"));
    const frames = [
      { conf: {}, context: {}, pidDir: rig.folder },
      { id: "-81", comp: "a", stream: "default", task: 1, tuple: [] },
      { id: "52", comp: null, stream: "__heartbeat", task: -1, tuple: [] },
    ];
    process.stdin.end(frames.map((frame) => `${JSON.stringify(frame)}\nend\n`).join(""));
    const [[status], chunks] = await Promise.all([once(process, "exit"), process.stdout.toArray()]);
    const answers = chunks.join("").split("\nend\n").slice(0, -1);
    expect(answers.map((text) => JSON.parse(text))).toEqual([
      { pid: process.pid },
      { command: "log", msg: "ready", level: 2 },
      { command: "ack", id: "-81" },
      { command: "sync" },
    ]);
    expect([status, existsSync(join(rig.folder, String(process.pid)))]).toEqual([0, true]);
  });

  test("the manual's topology runs", async () => {
    const text = readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), "utf8");
    const blocks = [...text.matchAll(new RegExp(`^\`\`\`(?:${language}|yaml)\\n(.*?)^\`\`\`$`, "gms"))];
    const files = Object.fromEntries([...pageFiles, "topology.yaml"].map((name, at) => [name, blocks[at][1]]));
    const { status, stderr } = await shamal("run topology.yaml", files);
    expect([status, stderr.match(/(?<=\[log:\d+\].*\[")\w+/g)?.join(" ")]).toEqual([0, "A NORTH WIND A DUST STORM"]);
  });
}
