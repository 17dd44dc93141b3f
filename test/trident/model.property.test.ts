// Random pipelines, with random parallelism and failures, against a model that is only arrays.
import fc from "fast-check";
import { expect, test } from "vitest";
import { aggregator, count, max, reducer, type Stream, sum, trident } from "../../src/trident/index.ts";
import { listSpout, PlainState, runToEnd } from "./support.ts";

type Row = { k: number; v: number };
type Batches = Row[][];

/** Every operation takes rows of `k` and `v`, and gives such rows. */
interface Operation {
  real(stream: Stream<Row>, name: string, other: Stream<Row>, tasks: number): Stream<Row>;
  model(batches: Batches, other: Batches, tasks: number): Batches;
}

const KV = ["k", "v"];
const perBatch = (model: (rows: Row[]) => Row[]) => (batches: Batches) => batches.map(model);
const total = (rows: Row[]) => rows.reduce((sum, { v }) => sum + v, 0);
const groups = (rows: Row[]) => [...new Set(rows.map(({ k }) => k))].map((k) => rows.filter((row) => row.k === k));
const perGroup = (model: (rows: Row[]) => number) =>
  perBatch((rows) => groups(rows).map((group) => ({ k: group[0].k, v: model(group) })));
const routing = (real: (stream: Stream<Row>) => Stream<Row>): Operation => ({ real, model: (batches) => batches });
const byValue = (a: Row, b: Row) => a.v - b.v || a.k - b.k;
const adding = reducer({ init: () => 0, reduce: (value, { v }: Row) => value + v });
const distinct = aggregator({
  outputs: ["v"],
  init: () => new Set<number>(),
  aggregate: (seen, { v }: Row) => seen.add(v),
  complete(seen, emit) {
    for (const v of seen) emit({ v });
  },
});

function joining(type: "inner" | "left" | "right" | "outer"): Operation {
  const pairs = (lefts: Row[], rights: Row[]) =>
    groups([...lefts, ...rights]).flatMap(([{ k }]) => {
      const side = (rows: Row[], missingIn: string) => {
        const values = rows.filter((row) => row.k === k).map(({ v }) => v);
        return values.length === 0 && (type === "outer" || type === missingIn) ? [-1] : values;
      };
      return side(lefts, "right").flatMap((v) => side(rights, "left").map((w) => ({ k, v: v + 2 * w })));
    });
  return {
    real: (stream, _name, other) =>
      stream
        .join(
          other.map(["w", "k"], ({ k, v }) => [v, k]),
          { on: ["k"], type },
        )
        .map(KV, ({ k, v, w }) => [k, (v ?? -1) + 2 * (w ?? -1)]),
    model: (batches, other) => batches.map((rows, at) => pairs(rows, other[at])),
  };
}

const OPERATIONS: Record<string, Operation> = {
  each: {
    real: (stream) =>
      stream
        .each(["w"], ({ v }, emit) => {
          for (let w = 0; w < Math.abs(v % 3); w++) emit({ w });
        })
        .map(KV, ({ k, v, w }) => ({ k: k + w, v })),
    model: perBatch((rows) =>
      rows.flatMap(({ k, v }) => [0, 1].slice(0, Math.abs(v % 3)).map((w) => ({ k: k + w, v }))),
    ),
  },
  filter: {
    real: (stream) => stream.filter(({ v }) => v % 3 !== 0),
    model: perBatch((rows) => rows.filter(({ v }) => v % 3 !== 0)),
  },
  asyncMap: {
    real: (stream) => stream.map(KV, async ({ k, v }) => [Math.abs(v % 4), k]),
    model: perBatch((rows) => rows.map(({ k, v }) => ({ k: Math.abs(v % 4), v: k }))),
  },
  flatMap: {
    real: (stream) =>
      stream
        .flatMap(["v", "x", "k"], ({ k, v }) => [
          [v, 0, k],
          [1, 0, k + 1],
        ])
        .project("k", "v"),
    model: perBatch((rows) =>
      rows.flatMap(({ k, v }) => [
        { k, v },
        { k: k + 1, v: 1 },
      ]),
    ),
  },
  shuffle: routing((stream) => stream.shuffle()),
  partitionBy: routing((stream) => stream.partitionBy("v", "k")),
  global: routing((stream) => stream.global()),
  batchGlobal: routing((stream) => stream.batchGlobal()),
  partition: routing((stream) => stream.partition(({ k }, tasks) => k % tasks)),
  broadcast: {
    real: (stream, _name, _other, tasks) =>
      stream
        .broadcast()
        .peek(() => {})
        .parallelismHint(tasks)
        .shuffle()
        .peek(() => {}),
    model: (batches, _other, tasks) => batches.map((rows) => rows.flatMap((row) => Array(tasks).fill(row))),
  },
  groupedCombiner: { real: (stream) => stream.groupBy("k").aggregate({ v: sum("v") }), model: perGroup(total) },
  groupedReducer: { real: (stream) => stream.groupBy("k").aggregate({ v: adding }), model: perGroup(total) },
  chained: {
    real: (stream) =>
      stream
        .groupBy("k")
        .aggregate({ n: count(), top: max("v") }, distinct)
        .map(KV, ({ k, n, top, v }) => [k, n + top + v]),
    model: perBatch((rows) =>
      groups(rows).flatMap((group) => {
        const values = group.map(({ v }) => v);
        return [...new Set(values)].map((v) => ({ k: group[0].k, v: v + values.length + Math.max(...values) }));
      }),
    ),
  },
  aggregate: {
    real: (stream) => stream.aggregate({ k: count(), v: sum("v") }),
    model: perBatch((rows) => [{ k: rows.length, v: total(rows) }]),
  },
  partitionAggregate: {
    real: (stream) =>
      stream
        .partitionAggregate({ n: count() })
        .aggregate({ v: sum("n") })
        .map(KV, ({ v }) => [0, v]),
    model: perBatch((rows) => [{ k: 0, v: rows.length }]),
  },
  min: { real: (stream) => stream.min(byValue), model: perBatch((rows) => rows.toSorted(byValue).slice(0, 1)) },
  groupedMax: {
    real: (stream) => stream.groupBy("k").max("v"),
    model: perGroup((rows) => Math.max(...rows.map(({ v }) => v))),
  },
  firstN: {
    real: (stream) => stream.firstN(3, byValue, { descending: true }),
    model: perBatch((rows) => rows.toSorted(byValue).reverse().slice(0, 3)),
  },
  merge: {
    real: (stream, _name, other) => stream.merge(other.project("v", "k")),
    model: (batches, other) => batches.map((rows, at) => [...rows, ...other[at]]),
  },
  innerJoin: joining("inner"),
  leftJoin: joining("left"),
  rightJoin: joining("right"),
  outerJoin: joining("outer"),
  persistentCombiner: persisting({ v: sum("v") }),
  persistentReducer: persisting({ v: adding }),
};

function persisting(aggregates): Operation {
  return {
    real: (stream, name) =>
      stream.groupBy("k").persistentAggregate(name, new PlainState(), aggregates).newValuesStream(),
    model: (batches) =>
      batches.map((rows, at) =>
        groups(rows).map(([{ k }]) => ({
          k,
          v: total(
            batches
              .slice(0, at + 1)
              .flat()
              .filter((row) => row.k === k),
          ),
        })),
      ),
  };
}

const tasks = fc.integer({ min: 1, max: 3 });
const rows = fc.array(fc.record({ k: fc.nat(3), v: fc.nat(9) }, { noNullPrototype: true }), { maxLength: 5 });
const cases = fc.record({
  batches: fc.array(fc.tuple(rows, rows), { minLength: 1, maxLength: 4 }),
  steps: fc.array(fc.record({ name: fc.constantFrom(...Object.keys(OPERATIONS)), other: fc.nat(), tasks }), {
    minLength: 1,
    maxLength: 6,
  }),
  spoutTasks: tasks,
  /** Which rows, counted over all steps and attempts, throw. */
  throwsAt: fc.array(fc.nat(60), { maxLength: 3 }),
  failsCommit: fc.nat(4),
});

test("a random pipeline gives what a plain model gives, batch by batch", async () => {
  const property = fc.asyncProperty(cases, async ({ batches, steps, spoutTasks, throwsAt, failsCommit }) => {
    const topology = trident("random");
    const models = [1, 0].map((side) => batches.map((pair) => pair[side]));
    const streams = models.map((model, side) => {
      const spout = listSpout<Row>(
        KV,
        model.map((rows) => rows.map(({ k, v }) => [k, v])),
      );
      return topology.newStream(`spout${side}`, spout).parallelismHint(spoutTasks);
    });
    let seen = 0;
    const trip = () => {
      if (throwsAt.includes(seen++)) throw new Error("planted");
    };
    for (const [index, { name, other, tasks }] of steps.entries()) {
      const [{ real, model }, at] = [OPERATIONS[name], other % streams.length];
      streams.push(real(streams.at(-1), `step${index}`, streams[at], tasks).peek(trip).parallelismHint(tasks));
      models.push(model(models.at(-1), models[at], tasks));
    }
    const committed: Batches = [];
    let hasFailed = false;
    const create = ({ txid }) => {
      const taken: Row[] = [];
      const finish = () => {
        committed[txid - 1] = taken;
        if (txid !== failsCommit || hasFailed) return;
        hasFailed = true;
        throw new Error("planted");
      };
      return { execute: (row: Row) => void taken.push(row), finish };
    };
    streams.at(-1).global().batchBolt({ committer: true, create });
    const { summary } = await runToEnd(topology, { config: { "shamal.restart.backoff.max.ms": 1 } });
    const sorted = (all: Batches) => all.map((rows) => rows.toSorted(byValue));
    expect(sorted(committed)).toEqual(sorted(models.at(-1)));
    expect(summary.losses).toEqual([]);
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 9), numRuns: Number(process.env.RUNS ?? 40) });
}, 120_000);
