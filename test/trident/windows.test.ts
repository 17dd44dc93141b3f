import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import type { Values } from "../../src/index.ts";
import { type BatchSpout, count, END, reducer, type Stream, sum, trident } from "../../src/trident/index.ts";
import { listSpout, runToEnd, stateFolder } from "./support.ts";

type Row = { k: string; v: number };

const listing = reducer({ init: () => "", reduce: (text, { v }: Row) => `${text}${v}` });

/** Gathers each batch's rows as it commits. `beforeCommit` may throw, by when the windows have been stored. */
function collect(stream: Stream<object>, into: unknown[][], beforeCommit = (_txid: number) => {}): void {
  const create = ({ txid }) => {
    const rows: unknown[] = [];
    const finish = () => {
      beforeCommit(txid);
      into[txid] = rows;
    };
    return { execute: (row: object) => void rows.push(Object.values(row)), finish };
  };
  stream.global().batchBolt({ committer: true, create });
}

/** As `listSpout`, but the input does not end: the run is stopped when the last batch has committed. */
function stopping(batches: Values[][], stop: AbortController): BatchSpout<Row, number> {
  const plan = (previous = -1) => (previous + 1 < batches.length ? previous + 1 : undefined);
  const success = (index: number) => void (index === batches.length - 1 && stop.abort());
  return { ...listSpout<Row>(["k", "v"], batches), coordinator: () => ({ plan, success }) };
}

test("windows of rows are as a plain model's, over failed commits, a restart and a change of parallelism", async () => {
  const row = fc.tuple(fc.constantFrom("a", "b", "c"), fc.nat(9));
  const cases = fc.record({
    batches: fc.array(fc.array(row, { maxLength: 8 }), { minLength: 2, maxLength: 5 }),
    slide: fc.integer({ min: 1, max: 3 }),
    overlap: fc.nat(3),
    failing: fc.array(fc.integer({ min: 1, max: 6 }), { maxLength: 3 }),
    isCombined: fc.boolean(),
  });
  const property = fc.asyncProperty(cases, async ({ batches, slide, overlap, failing, isCombined }) => {
    const [length, stateDir, fired, stop] = [slide + overlap, stateFolder(), [], new AbortController()];
    const failures = new Set(failing);
    const build = (spout: BatchSpout<Row, number>, tasks: number) => {
      const topology = trident("windows");
      const grouped = topology.newStream("rows", spout).groupBy("k");
      const windows = grouped.window({ length, slide }, { result: isCombined ? sum("v") : listing });
      collect(windows.parallelismHint(tasks), fired, (txid) => {
        if (failures.delete(txid)) throw new Error("planted");
      });
      return topology;
    };
    await runToEnd(build(stopping(batches.slice(0, -1), stop), 2), { stateDir, signal: stop.signal });
    await runToEnd(build(listSpout(["k", "v"], batches), 3), { stateDir });
    for (const key of ["a", "b", "c"]) {
      const values = batches.flat().flatMap(([k, v]) => (k === key ? [v] : []));
      const ends = Array.from({ length: Math.ceil(values.length / slide) }, (_, index) => (index + 1) * slide);
      const windows = ends.map((end) => values.slice(Math.max(0, end - length), end));
      const expected = windows.map((held) => [key, isCombined ? held.reduce((a, b) => a + b) : held.join("")]);
      expect(fired.flat().filter(([k]) => k === key)).toEqual(expected);
    }
  });
  await fc.assert(property, { seed: 9, numRuns: 10 });
}, 60_000);

test("a window in time fires although no more rows come, and then the batches cease", async () => {
  const [topology, fired, stop] = [trident("timed"), [] as number[][][], new AbortController()];
  const spout = stopping(
    [
      [
        ["a", 1],
        ["a", 2],
      ],
    ],
    new AbortController(),
  );
  collect(topology.newStream("rows", spout).window({ length: "200ms", slide: "100ms" }, { n: count() }), fired);
  const running = runToEnd(topology, { signal: stop.signal, exitWhenIdleSecs: 0.3 });
  await vi.waitUntil(() => fired.flat().length === 2, { timeout: 5000 });
  await running;
  const [[start]] = fired.flat();
  expect(fired.flat()).toEqual([
    [start, start + 200, 2],
    [start + 100, start + 300, 2],
  ]);
  expect(start % 100).toBe(0);
});

test("windows in time keep their rows over a restart, and close when the input ends", async () => {
  const [stateDir, fired, stop] = [stateFolder(), [] as unknown[][][], new AbortController()];
  const batches = [
    [
      ["a", 1],
      ["b", 2],
    ],
    [["a", 4]],
  ];
  const build = (spout: BatchSpout<Row, number>) => {
    const topology = trident("timed");
    const windows = topology
      .newStream("rows", spout)
      .groupBy("k")
      .window({ length: "100000d" }, { total: sum("v") });
    collect(windows.project("k", "total"), fired);
    return topology;
  };
  await runToEnd(build(stopping(batches.slice(0, 1), stop)), { stateDir, signal: stop.signal });
  expect(fired.flat()).toEqual([]);
  await runToEnd(build(listSpout(["k", "v"], batches)), { stateDir });
  await runToEnd(build({ ...listSpout<Row>(["k", "v"], []), coordinator: () => ({ plan: () => END }) }), { stateDir });
  expect(fired.flat().sort()).toEqual([
    ["a", 5],
    ["b", 2],
  ]);
});

test("a run ends with its input, although a slide passes during every batch", async () => {
  const topology = trident("brisk");
  const rows = topology.newStream("rows", listSpout(["v"], [[[1]]]));
  rows.window({ length: "1h" }, { n: count() });
  rows.window({ name: "brisk", length: "1ms" }, { n: count() });
  rows.batchBolt({ create: () => ({ finish: () => setTimeout(2) }) });
  expect((await runToEnd(topology)).summary.losses).toEqual([]);
});

test("a window whose size has changed does not read what the old one stored", async () => {
  const stateDir = stateFolder();
  const build = (length: number, batches: Values[][]) => {
    const topology = trident("changed");
    topology.newStream("rows", listSpout(["v"], batches)).window({ length }, { n: count() });
    return topology;
  };
  await runToEnd(build(3, [[[1]]]), { stateDir });
  await expect(runToEnd(build(4, [[[1]], [[2]]]), { stateDir })).rejects.toThrow(
    /window "window" was stored as 3 rows every 3 .*, and is now 4 rows every 4 .*Give it another name/,
  );
});
