import fc from "fast-check";
import { expect, test } from "vitest";
import { AGGREGATES, aggregatesOf, countWindows, groupsOf, splitLate, timeWindows } from "./model.ts";
import { newTable, rowsIn, runWindow } from "./rig.ts";

const RUNS = { seed: 8, numRuns: Number(process.env.PROPERTY_RUNS ?? 60) };
const DISORDER = 15;

const between = (min, max) => fc.integer({ min, max });
const sliding = fc
  .tuple(between(1, 12), between(1, 12))
  .map((two) => ({ length: Math.max(...two), slide: Math.min(...two) }));
const shapes = fc.oneof(
  sliding,
  between(1, 12).map((length) => ({ length, slide: length })),
  fc.record({ gap: between(1, 9) }),
);
const step = fc.record({
  key: fc.constantFrom("a", "b", 3, null),
  on: between(0, 4),
  back: between(0, DISORDER),
  value: between(-3, 9),
});
/** They start before 1970, so that times of both signs occur. */
const streams = fc.array(step, { maxLength: 80, size: "max" }).map((steps) => {
  let now = -20;
  return steps.map(({ key, on, back, value }) => {
    now += on;
    return { key, time: now - back, value };
  });
});
/** Where a run is drained, and how many tasks it has. */
const lives = fc.array(fc.record({ size: between(0, 40), tasks: between(1, 4) }), { minLength: 1, maxLength: 4 });

const inTime = (shape, lag) => ({
  ...Object.fromEntries(Object.entries(shape).map(([name, ms]) => [name, `${ms}ms`])),
  time: { field: "time", format: "milliseconds", lag: `${lag}ms` },
});
const sorted = (items) => items.map((item) => JSON.stringify(item)).sort();
const byKey = (events) => groupsOf(events, ({ key }) => key);
const aggregatedByKey = (events, shape) =>
  byKey(events).flatMap((own) =>
    timeWindows(own, shape).map((window) => ({ ...window.bounds, key: own[0].key, ...aggregatesOf(window.events) })),
  );

async function acrossLives(options, events, plan, setup = {}) {
  const [table, results] = [await newTable(), []];
  let done = 0;
  for (const [index, { size, tasks }] of plan.entries()) {
    const drains = index < plan.length - 1;
    const share = events.slice(done, drains ? done + size : undefined);
    const run = await runWindow(options, share, { ...setup, table, tasks, drains });
    expect(run).toMatchObject({ clean: true, late: [], rejected: [] });
    expect(run.acked.size).toBe(share.length);
    results.push(...run.results);
    done += size;
  }
  expect(await rowsIn(table)).toEqual([]);
  return results;
}

test("aggregates by key and event time, and the late tuples, are those of the model", async () => {
  const property = fc.asyncProperty(streams, shapes, between(0, 20), async (events, shape, lag) => {
    const run = await runWindow({ ...inTime(shape, lag), key: "key", aggregate: AGGREGATES }, events);
    const { timely, late } = splitLate(events, shape, lag);
    expect(sorted(run.results)).toEqual(sorted(aggregatedByKey(timely, shape)));
    expect(run.late.map(({ tuple }) => tuple)).toEqual(late);
    const ends = run.results.map(({ end }) => Date.parse(end));
    expect(ends).toEqual(ends.toSorted((a, b) => a - b));
  });
  await fc.assert(property, RUNS);
});

test("a task's own windows hold the tuples of the model, across drains", async () => {
  const property = fc.asyncProperty(streams, shapes, lives, async (events, shape, plan) => {
    const results = await acrossLives(
      inTime(shape, DISORDER),
      events,
      plan.map((life) => ({ ...life, tasks: 1 })),
    );
    expect(results.map(({ tuples, ...bounds }) => [bounds, sorted(tuples)])).toEqual(
      timeWindows(events, shape).map((window) => [window.bounds, sorted(window.events)]),
    );
  });
  await fc.assert(property, RUNS);
});

test("drains and changes of parallelism make no difference to windows in time", async () => {
  const property = fc.asyncProperty(streams, shapes, lives, async (events, shape, plan) => {
    const results = await acrossLives({ ...inTime(shape, DISORDER), key: "key", aggregate: AGGREGATES }, events, plan);
    expect(sorted(results)).toEqual(sorted(aggregatedByKey(events, shape)));
  });
  await fc.assert(property, RUNS);
});

test("nor to windows by count, whose tuples keep their order", async () => {
  const property = fc.asyncProperty(streams, sliding, lives, async (events, shape, plan) => {
    const results = await acrossLives({ ...shape, key: "key" }, events, plan);
    const expected = byKey(events).flatMap((own) =>
      countWindows(own, shape).map((tuples) => ({ key: own[0].key, tuples })),
    );
    expect(sorted(results)).toEqual(sorted(expected));
  });
  await fc.assert(property, RUNS);
});

test("a tumbling window without a key holds each tuple once, however its tasks come and go", async () => {
  const property = fc.asyncProperty(
    streams,
    between(1, 9),
    fc.boolean(),
    lives,
    async (events, length, isTimed, plan) => {
      const results = await acrossLives(isTimed ? inTime({ length }, DISORDER) : { length }, events, plan);
      expect(sorted(results.flatMap(({ tuples }) => tuples))).toEqual(sorted(events));
    },
  );
  await fc.assert(property, RUNS);
});

test("inner and outer joins are those of the model", async () => {
  const sides = fc.tuple(fc.boolean(), fc.boolean());
  const property = fc.asyncProperty(streams, shapes, sides, lives, async (given, shape, optional, plan) => {
    const names = ["left", "right"];
    const events = given.map((event) => ({ ...event, on: names[event.value & 1] }));
    const join = names.map((stream, at) => ({
      from: "events",
      stream,
      fields: { [stream]: "value" },
      optional: optional[at],
    }));
    const results = await acrossLives({ ...inTime(shape, DISORDER), key: "key", join }, events, plan, {
      streams: names,
    });
    const expected = byKey(events).flatMap((own) =>
      timeWindows(own, shape).flatMap((window) => {
        const [lefts, rights] = names.map((name, at) => {
          const values = window.events.filter(({ on }) => on === name).map(({ value }) => value);
          return values.length === 0 && optional[at] ? [null] : values;
        });
        return lefts.flatMap((left) => rights.map((right) => ({ ...window.bounds, key: own[0].key, left, right })));
      }),
    );
    expect(sorted(results)).toEqual(sorted(expected));
  });
  await fc.assert(property, RUNS);
});

test("a crash in the middle of any write leaves no window short", async () => {
  const crashes = fc.array(fc.record({ size: between(1, 30), writes: between(0, 4), kept: fc.nat() }), {
    maxLength: 6,
    size: "max",
  });
  let torn = 0;
  const property = fc.asyncProperty(streams, shapes, crashes, async (given, shape, plan) => {
    const events = given.map((event, value) => ({ ...event, value }));
    const options = { ...inTime(shape, DISORDER), key: "key" };
    const [table, results] = [await newTable(), []];
    let done = 0;
    for (const { size, writes, kept } of plan) {
      let left = writes;
      const wrap = (_, engine) => ({
        scan: (partitions) => table.scan(partitions),
        close: () => table.close(),
        async write(changes, stamp) {
          if (left-- > 0) return table.write(changes, stamp);
          if (left === -1)
            await table.write(
              changes.filter((_, at) => (kept >> at) & 1),
              stamp,
            );
          torn++;
          engine.abort(new Error("killed"));
          throw new Error("killed");
        },
      });
      const run = await runWindow(options, events.slice(done, done + size), { table, wrap, drains: true });
      results.push(...run.results);
      for (let id = 0; run.acked.has(id); id++) done++;
    }
    results.push(...(await runWindow(options, events.slice(done), { table })).results);
    for (const own of byKey(events)) {
      for (const { bounds, events: wanted } of timeWindows(own, shape)) {
        const isWhole = ({ key, start, end, tuples }) =>
          key === own[0].key &&
          start === bounds.start &&
          end === bounds.end &&
          wanted.every(({ value }) => tuples.some((tuple) => tuple.value === value));
        expect(results.some(isWhole), JSON.stringify({ bounds, wanted })).toBe(true);
      }
    }
  });
  await fc.assert(property, RUNS);
  expect(torn).toBeGreaterThan(RUNS.numRuns / 2);
});
