// Checked by tsc, and never run.
import { field, run, type Value } from "shamal";
import {
  aggregator,
  type BatchFunction,
  type BatchSpout,
  combiner,
  count,
  type MapState,
  max,
  reducer,
  type State,
  type StateDefinition,
  type Stream,
  sum,
  trident,
} from "shamal/trident";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function rowsOf<F>(stream: Stream<F>): { are<Wanted>(isSame: Same<F, Readonly<Wanted>>): void };

declare const spout: BatchSpout<{ line: string; n: number }, number>;
declare const map: StateDefinition<MapState>;
declare const table: StateDefinition<State & { put(key: string): void }>;
declare const script: BatchFunction<{ word: Value }>;

const topology = trident("typed");
void run(topology);
const lines = topology.newStream("lines", spout);
const words = lines.each({ word: field<string>() }, ({ line }, emit) => emit({ word: line }));
rowsOf(words).are<{ line: string; n: number; word: string }>(true);
rowsOf(words.project("word")).are<{ word: string }>(true);
rowsOf(lines.flatMap(script, { inputs: ["line"] })).are<{ word: Value }>(true);
rowsOf(lines.map(["size"], ({ line }) => ({ size: line.length }))).are<{ size: Value }>(true);

const longest = combiner({ init: ({ line }: { line: string }) => line.length, combine: Math.max, zero: () => 0 });
const spread = aggregator({
  outputs: { part: field<string>() },
  init: () => new Set<string>(),
  aggregate: (seen, { line }: { line: string }) => void seen.add(line),
  complete: (seen, emit) => emit({ part: [...seen].join() }),
});
rowsOf(words.groupBy("word").aggregate({ count: count(), longest }, spread)).are<{
  word: string;
  count: number;
  longest: number;
  part: string;
}>(true);
rowsOf(lines.aggregate({ text: reducer({ init: (): string => "", reduce: (text, row) => text + row.line }) })).are<{
  text: string;
}>(true);
rowsOf(lines.window({ length: 5 }, { top: max("n") })).are<{ top: Value }>(true);
rowsOf(lines.groupBy("n").window({ length: "5s", slide: "1s" }, { count: count() })).are<{
  n: number;
  windowStart: number;
  windowEnd: number;
  count: number;
}>(true);

const counts = words.groupBy("word").persistentAggregate("counts", map, { count: count() }).parallelismHint(2);
rowsOf(counts.newValuesStream()).are<{ word: string; count: number }>(true);
rowsOf(topology.newDRPCStream("count").stateQuery(counts, "args")).are<{ args: string; count: number | null }>(true);
rowsOf(lines.join(words.project("n", "word"), { on: ["n"], type: "left" })).are<{
  n: number;
  line: string;
  word: string | null;
}>(true);
rowsOf(lines.merge(words.project("n", "line"))).are<{ line: string; n: number }>(true);
lines.partitionPersist("table", table, { update: (state, rows) => rows.map(({ line }) => state.put(line)) });
lines.batchBolt({ outputs: ["size"], create: () => ({ execute: ({ line }, emit) => emit({ size: line.length }) }) });

// @ts-expect-error no such field
lines.groupBy("word");
// @ts-expect-error no such field
lines.partitionBy("lien");
// @ts-expect-error dropped by the projection
words.project("word").filter(({ line }) => line === "");
// @ts-expect-error no such field
lines.aggregate({ total: sum("size") });
// @ts-expect-error no such field
lines.project("n").aggregate({ longest });
// @ts-expect-error no such field
lines.project("n").aggregate(spread);
// @ts-expect-error no such field
lines.each(script, { inputs: ["text"] });
// @ts-expect-error not among the outputs
lines.each(["word"], (_row, emit) => emit({ wrod: "a" }));
// @ts-expect-error of the wrong type
lines.map({ size: field<number>() }, ({ line }) => ({ size: line }));
// @ts-expect-error no such field
lines.stateQuery(counts, "word");
// @ts-expect-error only one side has it
lines.join(words, { on: ["word"] });
// @ts-expect-error it lacks a field
words.merge(lines);
// @ts-expect-error a general aggregator has no value to store
lines.persistentAggregate("spread", map, spread);
// @ts-expect-error a length in rows with a slide in time
lines.window({ length: 5, slide: "1s" }, { count: count() });
