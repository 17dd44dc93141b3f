import { basicBolt, bolt, iterableSpout, topology } from "shamal";
import { testTopology } from "shamal/testing";
import { windowed } from "shamal/windowing";
import { describe, expect, onTestFinished, test } from "vitest";
import { newTable, objectOf, rowsIn, runWindow } from "./rig.ts";

const SECONDS = { field: "time", format: "seconds" };
const COUNTS = { length: "10s", time: SECONDS, aggregate: { count: "count" } };
const at = (...times) => times.map((time) => ({ key: "k", time, value: 1 }));
const countsOf = (results) => results.map(({ count }) => count);

async function started(definition, { spouts = ["a"], config } = {}) {
  const source = iterableSpout({ outputs: ["key", "time", "value"], source: () => [] });
  const graph = spouts.reduce((so, id) => so.spout(id, source), topology("t"));
  const run = await testTopology(
    graph.bolt(
      "w",
      spouts.map((from) => ({ from })),
      definition,
    ),
    { config },
  );
  onTestFinished(() => run.stop());
  return run;
}

describe("by the clock", () => {
  test("a window far longer than the message timeout acks its input at once, and fires on the hour", async () => {
    const run = await started(windowed({ length: "1h", aggregate: { count: "count" } }));
    await run.advance(59 * 60_000 - 1);
    await run.feed("a", at(0, 0));
    expect(run.acked("a")).toHaveLength(2);
    await run.advance(60_000);
    expect(run.emitted("w")).toEqual([]);
    await run.advance(1);
    expect(run.emitted("w")).toEqual([{ start: "1970-01-01T00:00:00Z", end: "1970-01-01T01:00:00Z", count: 2 }]);
    expect(run.failed("a")).toEqual([]);
  });

  test("a session ends a gap after its last tuple", async () => {
    const run = await started(windowed({ gap: "5s", key: "key", aggregate: { count: "count" } }));
    for (const pauseMs of [4000, 4000, 5000, 5000]) {
      await run.feed("a", at(0));
      await run.advance(pauseMs);
    }
    expect(run.emitted("w").map(({ end, count }) => [end.slice(17), count])).toEqual([
      ["13Z", 3],
      ["18Z", 1],
    ]);
  });
});

describe("the watermark", () => {
  test("waits for the slowest input, and the log says which that is", async () => {
    const run = await started(windowed(COUNTS), { spouts: ["a", "b"] });
    await run.feed("b", at(1));
    await run.feed("a", at(2, 100));
    await run.advance(31_000);
    expect(run.emitted("w")).toEqual([]);
    expect(run.logs.map(({ message }) => message).join()).toMatch(/until b:default \(task \d\) sends.*"time.idle"/);
    await run.feed("b", at(3, 10));
    expect(countsOf(run.emitted("w"))).toEqual([3]);
  });

  test("passes over an idle input, and goes on by the clock when all are idle", async () => {
    const run = await started(windowed({ ...COUNTS, time: { ...SECONDS, idle: "4s" } }), { spouts: ["a", "b"] });
    await run.advance(3000);
    await run.feed("a", at(1, 2, 11));
    expect(run.emitted("w")).toEqual([]);
    await run.advance(1000);
    expect(countsOf(run.emitted("w"))).toEqual([2]);
    await run.advance(7000);
    expect(countsOf(run.emitted("w"))).toEqual([2]);
    await run.advance(1000);
    expect(countsOf(run.emitted("w"))).toEqual([2, 1]);
    await run.feed("b", at(5));
    expect(run.emitted("w", "late")).toEqual([{ tuple: at(5)[0], watermark: "1970-01-01T00:00:20Z" }]);
  });

  test("is not moved by a timestamp that is too far ahead", async () => {
    const run = await runWindow({ ...COUNTS, time: { ...SECONDS, ahead: "1h" } }, at(1, 4e9, 2));
    expect([countsOf(run.results), run.late]).toEqual([[2], []]);
    expect(run.rejected[0].reason).toMatch(/2096-.* further ahead of the clock/);
  });

  test("a window that fired before a drain does not fire again", async () => {
    const { table, results } = await runWindow(COUNTS, at(1, 11), { drains: true });
    const next = await runWindow(COUNTS, at(2, 12), { table });
    expect([countsOf(results), countsOf(next.results), next.late.length]).toEqual([[1], [2], 1]);
  });

  test("the log tells of windows that outlive a run", async () => {
    const first = await runWindow(COUNTS, at(1, 11, 12), { drains: true });
    expect(first.log).toMatch(/^its input has not ended, so windows that hold 2 tuples stay open. The next start/);
    expect((await runWindow(COUNTS, at(13), { table: first.table })).log).toBe(
      "goes on from where it stopped: its open windows hold 2 tuples, and windows up to 1970-01-01T00:00:10Z have fired",
    );
    const config = { "shamal.state.store": "memory" };
    expect((await runWindow(COUNTS, at(1), { drains: true, config })).log).toContain("1 tuple stay open, and are lost");
  });
});

describe("bad tuples", () => {
  test("are acked, reported and sent on `rejected`, and change no window", async () => {
    const bad = [{ time: "noon" }, { value: "many" }, { value: Number.NaN }, { key: new Uint8Array(1) }];
    const events = [...at(1), ...bad.map((change) => ({ ...at(50)[0], ...change })), ...at(2)];
    const run = await runWindow(
      { ...COUNTS, key: "key", aggregate: { count: "count", sum: { sum: "value" } } },
      events,
    );
    expect(run.results).toMatchObject([{ count: 2, sum: 2 }]);
    expect(run.rejected.map(({ reason }) => reason)).toEqual([
      'its field "time" is "noon". It must be a number of seconds since 1970',
      'its field "value" is "many". It must be a finite number, or null',
      'its field "value" is NaN. It must be a finite number, or null',
      expect.stringContaining("Uint8Array"),
    ]);
    expect([run.acked.size, run.log]).toEqual([6, expect.stringContaining("in all, 4 rejected tuples")]);
  });

  test("bytes cannot be kept", async () => {
    const run = await runWindow({ length: 1 }, [{ key: 1, time: 1, value: new Uint8Array(1) }]);
    expect([run.results, run.rejected[0].reason]).toEqual([[], expect.stringContaining("holds bytes")]);
  });
});

describe("aggregates", () => {
  const aggregate = { sum: { sum: "value" }, mean: { mean: "value" }, max: { max: "value" }, count: "count" };
  const values = (...all) => all.map((value) => ({ key: 1, time: 1, value }));

  test.each([
    [[1e100, 0.1, -1e100, 0.2], { sum: 0.1 + 0.2 }],
    [[2n ** 70n, 1], { sum: 2n ** 70n + 1n, max: 2n ** 70n }],
    [["9", " 10 ", null, ""], { sum: 19, mean: 9.5, max: 10, count: 4 }],
    [["+5", "007", "-.5", "2.", "00", "1E1", " "], { sum: 23.5, max: 10, count: 7 }],
    [[".", "+", "e1", "0x10", "1,5", 1], { sum: 1, count: 1 }],
    [[null], { sum: 0, mean: null, max: null, count: 1 }],
  ])("of %s are exact, across a drain too", async (given, expected) => {
    const { table } = await runWindow({ length: 9, aggregate }, values(...given), { drains: true });
    expect((await runWindow({ length: 9, aggregate }, [], { table })).results).toMatchObject([expected]);
  });

  test("keep no tuples", async () => {
    const { table } = await runWindow({ length: "1d", aggregate }, values(...Array(2000).keys()), { drains: true });
    const rows = await rowsIn(table);
    expect([rows.length, rows[0].value.length < 200]).toEqual([1, true]);
  });
});

describe("a result", () => {
  /** Gives each arrival the verdict that `verdictOf` names, if any. */
  const judging = (arrivals, verdictOf) =>
    bolt({ create: () => ({ execute: (tuple, out) => out[verdictOf(arrivals.push(objectOf(tuple)))]?.(tuple) }) });

  test("that fails is sent again", async () => {
    const arrivals = [];
    const run = await runWindow(COUNTS, at(1), { receiver: judging(arrivals, (nth) => (nth < 3 ? "fail" : "ack")) });
    expect([run.clean, countsOf(arrivals), await rowsIn(run.table)]).toEqual([true, [1, 1, 1], []]);
  });

  test("that always fails makes the run fail, and is kept for the next", async () => {
    const run = await runWindow(COUNTS, at(1), { receiver: judging([], () => "fail") });
    expect(run.error.message).toMatch(/1 result kept failing, and will be sent again by the next run/);
    expect(countsOf((await runWindow(COUNTS, [], { table: run.table })).results)).toEqual([1]);
  });

  test("that is still held at a drain is sent by the next run", async () => {
    const { table } = await runWindow(COUNTS, at(1, 2, 10), { drains: true, receiver: judging([], () => "none") });
    expect(countsOf((await runWindow(COUNTS, [], { table })).results)).toEqual([2, 1]);
  });

  test("that times out is sent again", async () => {
    const arrivals = [];
    const run = await started(
      windowed(
        COUNTS,
        judging(arrivals, (nth) => (nth === 1 ? "none" : "ack")),
      ),
    );
    await run.feed("a", at(1, 10));
    await run.advance(29_000);
    expect(arrivals).toHaveLength(1);
    await run.advance(2000);
    await run.until(() => arrivals.length === 2);
  });

  test("of untracked input is not tracked", async () => {
    const run = await runWindow(COUNTS, at(1), { tracked: false, receiver: judging([], () => "fail") });
    expect([run.error, await rowsIn(run.table)]).toEqual([undefined, []]);
  });

  test("waits for a slow receiver at the end of the input, far beyond the message timeout, and comes once", async () => {
    const arrivals = [];
    const execute = (context) => async (tuple) => {
      await context.clock.sleep(1000);
      arrivals.push(tuple.get("end"));
    };
    const receiver = basicBolt({ create: (context) => ({ execute: execute(context) }) });
    const config = { "topology.executor.receive.buffer.size": 64 };
    const run = await runWindow({ ...COUNTS, length: "300s", slide: "1s" }, at(0), { receiver, config });
    expect([run.clean, arrivals.length, new Set(arrivals).size]).toEqual([true, 300, 300]);
  });
});

test.each([
  ["in time", { length: "2s", slide: "1s", time: SECONDS }, 2],
  ["by count", { length: 5 }, 1],
])("windows %s of thousands of keys that are due together each fire once", async (_kind, shape, each) => {
  const events = Array.from({ length: 2500 }, (_, key) => ({ key, time: 0, value: 0 }));
  const config = { "topology.executor.receive.buffer.size": 64 };
  const run = await runWindow({ ...shape, key: "key", aggregate: { n: "count" } }, events, { config });
  const distinct = new Set(run.results.map(({ key, end }) => `${key} ${end}`));
  expect([run.results.length, distinct.size, await rowsIn(run.table)]).toEqual([2500 * each, 2500 * each, []]);
});

describe("stored windows", () => {
  test("are gone after the end of the input, so the same input gives the same again", async () => {
    const first = await runWindow(COUNTS, at(1, 11, 12));
    expect(countsOf(first.results)).toEqual([1, 2]);
    expect((await runWindow(COUNTS, at(1, 11, 12), { table: first.table })).results).toEqual(first.results);
  });

  test("under other options are refused, and kept; another lag is no matter", async () => {
    const { table } = await runWindow(COUNTS, at(1), { drains: true });
    const { error } = await runWindow({ ...COUNTS, length: "20s" }, [], { table });
    expect(error.message).toMatch(/could not start: it has open windows .* Put those options back/);
    const lenient = { ...COUNTS, time: { ...SECONDS, lag: "1m" } };
    expect(countsOf((await runWindow(lenient, at(2), { table })).results)).toEqual([2]);
  });

  test("of version 1 are read", async () => {
    const table = await newTable();
    const value = '{"version":1,"layout":"7607877d","tracked":true,"key":[],"start":0,"end":10000,"size":7,"held":[7]}';
    await table.write([{ partition: 0, key: '["slice",0,1,0]', value }], 1);
    expect(countsOf((await runWindow(COUNTS, at(2), { table })).results)).toEqual([8]);
  });

  test.each([
    ['{"version":2,"layout":""}', /format version 2.*Upgrade Shamal/],
    ["17", /the key "a", which no window stored/],
  ])("such as %s are refused", async (value, message) => {
    const table = await newTable();
    await table.write([{ partition: 3, key: '"a"', value }], 1);
    expect((await runWindow(COUNTS, at(1), { table })).error.message).toMatch(message);
  });
});
