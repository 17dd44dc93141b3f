import { describe, expect, test } from "vitest";
import { bolt, shellBolt, topology } from "../../src/index.ts";
import { AWKWARD, numbers, Rig, statsOf } from "../support/child-rig.ts";
import { listSpout } from "../support/simulation.ts";
import { COMMAND, shamal, start, startShamal } from "./shamal.ts";

const PARTS = `
import { basicBolt, bolt, iterableSpout } from "shamal";
console.log("loading");
export const double = basicBolt({ outputs: ["value"], concurrency: 8, create: ({ config, log, componentId }) => ({
  prepare: () => log.warn(componentId + " " + config.mine),
  async execute(tuple, out) {
    await new Promise((resolve) => setTimeout(resolve, Math.random() * 3));
    out.emit({ value: tuple.get("value") === 13 ? new Uint8Array(1) : 2 * tuple.get("value") });
  },
}) });
export const echo = basicBolt({ outputs: ["value"], create: () => ({ execute: (tuple, out) => void out.emit(tuple.values) }) });
export const pairs = bolt({ streams: { pairs: ["value"] }, direct: ["pairs"], create({ tasksOf }) {
  const held = [];
  return {
    execute: (tuple) => void held.push(tuple),
    tick(out) {
      if (held.length < 2) return;
      out.emit([held.length], { stream: "pairs", task: tasksOf("judge")[1], anchors: held });
      for (const tuple of held.splice(0)) out.ack(tuple);
    },
  };
} });
export default iterableSpout({ outputs: ["value"], source: () => Array.from({ length: 300 }, (_, n) => [n]), replayDelayMs: 1 });
`;

const served = (rig, name) => ({ command: [...COMMAND, "serve", rig.file("parts.ts", PARTS), "--export", name] });

describe("under a strict host", () => {
  const config = { "shamal.strict": true, mine: "conf" };

  test("an async bolt keeps order, logs, and fails what it cannot emit", async () => {
    const rig = new Rig();
    await rig.bolt(served(rig, "double"), numbers(100), { config });
    expect(rig.received.flat()).toEqual(numbers(100).flatMap(([n]) => (n === 13 ? [] : 2 * n)));
    expect([rig.verdicts.length, rig.verdicts.filter(([verdict]) => verdict === "fail")]).toEqual([
      100,
      [["fail", 13]],
    ]);
    expect([rig.at("info"), rig.complaints]).toEqual([
      ["loading"],
      ["child conf", expect.stringMatching(/JSON cannot hold bytes[\s\S]*parts\.ts:\d/)],
    ]);
  });

  test("a bolt gets ticks, and anchors a direct emit to several tuples", async () => {
    const rig = new Rig();
    const judge = bolt({
      create: ({ taskIndex }) => ({ execute: (tuple, out) => out[taskIndex === 1 ? "fail" : "ack"](tuple) }),
    });
    const child = shellBolt({
      ...served(rig, "pairs"),
      streams: { pairs: ["value"] },
      config: { "topology.tick.tuple.freq.secs": 0.1 },
    });
    const built = topology("t")
      .spout("source", listSpout(numbers(2), { verdicts: rig.verdicts }))
      .bolt("child", { from: "source" }, child)
      .bolt("judge", { from: "child", stream: "pairs", grouping: "direct" }, judge, { parallelism: 2 });
    await rig.run(built, { config });
    expect([rig.verdicts.sort(), rig.complaints]).toEqual([
      [
        ["fail", 0],
        ["fail", 1],
      ],
      [],
    ]);
  });

  test("a spout replays what fails, and finishes", async () => {
    const rig = new Rig();
    const failed = new Set();
    const execute = (tuple, out) =>
      failed.size < failed.add(tuple.get("value")).size ? out.fail(tuple) : out.ack(tuple);
    const summary = await rig.spout(served(rig, "default"), { config, sink: bolt({ create: () => ({ execute }) }) });
    expect([statsOf(summary, "child"), rig.complaints]).toMatchObject([{ emitted: 600, acked: 300, failed: 300 }, []]);
  });
});

test("a forwarded tuple stays exact", async () => {
  const files = { "parts.ts": PARTS, "in.jsonl": AWKWARD.map((text) => `[${text}]`).join("\n") };
  const feed = start(
    [...COMMAND, "feed", "-i", "in.jsonl", "--", ...COMMAND, "serve", "parts.ts", "--export", "echo"],
    files,
  );
  const lines = (await feed.ended).stdout.trim().split("\n");
  const values = (pattern) => lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);
  expect(values(/^emit (.*) from #\d+$/)).toEqual(values(/^ack +#\d+ (.*)/));
  expect(values(/^emit (.*) from #\d+$/)).toEqual(
    expect.arrayContaining(["[1.0]", "[18446744073709551616]", '["\\ud800"]']),
  );
});

test("a missing export is named", async () => {
  const { status, stderr } = await shamal("serve parts.ts --export duoble", { "parts.ts": PARTS });
  expect([status, stderr]).toEqual([1, expect.stringContaining('Did you mean "double"?')]);
});

test("started by hand, it says what it is for", async () => {
  const serve = startShamal("serve parts.ts", { "parts.ts": PARTS });
  serve.child.stdin.end("hello\n");
  expect(await serve.ended).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("shamal feed -- shamal serve"),
  });
});
