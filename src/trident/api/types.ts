// The fluent API as the compiler sees it. `F` is the type of a stream's rows.
import type { TopologyOptions } from "../../topology/builder.ts";
import type { Config } from "../../topology/component.ts";
import type { BoltDefinition, FieldList } from "../../topology/definition.ts";
import type { StateStore, StoreSpec } from "../../topology/state-store.ts";
import type { Value, Values } from "../../values/value.ts";
import type { Aggregator, Combiner, Emit, Reducer, RowOf } from "../aggregators.ts";
import type { BatchFunction, BatchSpout, Eventually, MapState, State, StateDefinition } from "../contracts.ts";
import type { BatchBoltCode } from "../operators/batch-bolt.ts";

declare const types: unique symbol;

type Name<F> = keyof F & string;
type Flat<F> = { readonly [Field in keyof F]: F[Field] } & {};
type Nullable<F> = { readonly [Field in keyof F]: F[Field] | null };
type NoFields = readonly [];

/** Combiners and reducers, by the field that each result goes into. */
export type NamedAggregates<F> = { readonly [field: string]: Combiner<F> | Reducer<F> };

/** Several are computed in one pass, and their results are multiplied with each other. */
export type Aggregates<F> = readonly [Aggregate<F>, ...Aggregate<F>[]];
type Aggregate<F> = NamedAggregates<F> | Aggregator<F, unknown>;

type ResultOf<A> =
  A extends Aggregator<never, infer Out>
    ? Out
    : { readonly [Field in keyof A]: A[Field] extends { init(row: never): infer V } ? V : never };
type ResultsOf<All> = All extends readonly [infer A, ...infer Rest] ? ResultOf<A> & ResultsOf<Rest> : unknown;

/** The size of a stream's windows, and where their rows are kept. */
export interface WindowOptions<Length extends number | string = number | string> {
  /** A number of rows, or a duration such as `"30s"`. */
  readonly length: Length;
  /** Of the same kind, and no longer. Default: the length, so that windows tumble. */
  readonly slide?: Length extends number ? number : string;
  /** What its rows are stored under, between batches. Default: `"window"`. */
  readonly name?: string;
  /** Default: the setting `shamal.state.store`. It must be able to list its keys. */
  readonly store?: StoreSpec | StateStore;
}

type Bounds<Length> = Length extends string ? { readonly windowStart: number; readonly windowEnd: number } : unknown;

/** What is done for each value of the fields `K`, or else for the whole stream. */
export interface Groups<F, K extends keyof F> {
  /** For each batch: the key, and the results. */
  aggregate<const A extends Aggregates<F>>(...aggregates: A): Stream<Flat<Pick<F, K> & ResultsOf<A>>>;
  /** Across batches, in a state that is stored under `name`. */
  persistentAggregate<const A extends NamedAggregates<F>>(
    name: string,
    state: StateDefinition<MapState>,
    aggregates: A,
  ): TridentState<MapState, Flat<Pick<F, K> & ResultOf<A>>, ResultOf<A>>;
  /** For each window: the key, its bounds if it is a time, and the results. */
  window<Length extends number | string, const A extends Aggregates<F>>(
    options: WindowOptions<Length>,
    ...aggregates: A
  ): Stream<Flat<Pick<F, K> & Bounds<Length> & ResultsOf<A>>>;
  /** Each batch's row with the least value in a field, or the first by a comparison. Nulls come last. */
  min(by: Name<F> | ((a: F, b: F) => number)): Stream<F>;
  max(by: Name<F> | ((a: F, b: F) => number)): Stream<F>;
  /** Each batch's first rows in that order. */
  firstN(count: number, by: Name<F> | ((a: F, b: F) => number), options?: { readonly descending?: boolean }): Stream<F>;
}

/** A stream whose rows are grouped by the fields `K`. */
export interface GroupedStream<F, K extends keyof F> extends Groups<F, K> {
  /** Appends what the state holds for each row's key, or nulls. */
  stateQuery<Stored>(state: TridentState<MapState, unknown, Stored>): Stream<Flat<F & Nullable<Stored>>>;
}

export interface Inputs<F> {
  /** The fields that the function is given, in this order. Default: all. */
  readonly inputs?: readonly Name<F>[];
}

export type JoinType = "inner" | "left" | "right" | "outer";

type Rest<F, Keys, Type, MissingIn> = Type extends MissingIn
  ? Nullable<Omit<F, Keys & string>>
  : Omit<F, Keys & string>;

/** A stream can be used any number of times: each use is a branch. A function may be async; a throw fails the batch. */
export interface Stream<F> extends Groups<F, never> {
  readonly fields: readonly string[];

  /** Appends the fields `outputs` to a row, once for each emit. */
  each<const Outputs extends FieldList>(
    outputs: Outputs,
    call: (row: F, emit: Emit<NoInfer<RowOf<Outputs>>>) => unknown,
  ): Stream<Flat<F & RowOf<Outputs>>>;
  each<Out>(call: BatchFunction<Out>, options?: Inputs<F>): Stream<Flat<F & Out>>;
  filter(test: (row: F) => Eventually<boolean>): Stream<F>;
  filter(test: BatchFunction<unknown>, options?: Inputs<F>): Stream<F>;
  /** Replaces each row. */
  map<const Outputs extends FieldList>(
    outputs: Outputs,
    call: (row: F) => Eventually<NoInfer<RowOf<Outputs>> | Values>,
  ): Stream<Flat<RowOf<Outputs>>>;
  /** Replaces each row with any number. */
  flatMap<const Outputs extends FieldList>(
    outputs: Outputs,
    call: (row: F) => Eventually<Iterable<NoInfer<RowOf<Outputs>> | Values>>,
  ): Stream<Flat<RowOf<Outputs>>>;
  flatMap<Out>(call: BatchFunction<Out>, options?: Inputs<F>): Stream<Flat<Out>>;
  peek(observe: (row: F) => unknown): Stream<F>;
  project<K extends Name<F>>(...fields: K[]): Stream<Flat<Pick<F, K>>>;

  shuffle(): Stream<F>;
  partitionBy(...fields: [Name<F>, ...Name<F>[]]): Stream<F>;
  /** Every row to every task. */
  broadcast(): Stream<F>;
  /** Every row to the first task. */
  global(): Stream<F>;
  /** All of a batch to one task, and the next batch to another. */
  batchGlobal(): Stream<F>;
  /** `choose` gives the index of a task, from 0, or a list of them. */
  partition(choose: (row: F, taskCount: number) => number | readonly number[]): Stream<F>;
  groupBy<K extends Name<F>>(...fields: [K, ...K[]]): GroupedStream<F, K>;

  /** Aggregates each task's rows of each batch, with no repartition. */
  partitionAggregate<const A extends Aggregates<F>>(...aggregates: A): Stream<Flat<ResultsOf<A>>>;
  /** Calls `update` with each task's rows of a batch, while it commits. Its emits are the state's new values. */
  partitionPersist<S extends State, const Outputs extends FieldList = NoFields>(
    name: string,
    state: StateDefinition<S>,
    updater: {
      readonly outputs?: Outputs;
      update(state: S, rows: readonly F[], emit: Emit<NoInfer<RowOf<Outputs>>>): unknown;
    },
  ): TridentState<S, Flat<RowOf<Outputs>>, never>;
  /** Appends what a state of `persistentAggregate` holds for the key in these fields, or nulls. */
  stateQuery<Stored>(
    state: TridentState<MapState, unknown, Stored>,
    ...key: Name<F>[]
  ): Stream<Flat<F & Nullable<Stored>>>;
  /** Calls `query` in the state's tasks. It emits for a row by its index. Repartition first, to choose the task. */
  stateQuery<S extends State, const Outputs extends FieldList>(
    state: TridentState<S, unknown, unknown>,
    query: {
      readonly outputs: Outputs;
      query(
        state: S,
        rows: readonly F[],
        emit: (index: number, row: NoInfer<RowOf<Outputs>> | Values) => void,
      ): unknown;
    },
  ): Stream<Flat<F & RowOf<Outputs>>>;
  /** Writes the rows while their batch commits, and then hands them on. A replay writes them again. */
  sink(bolt: BoltDefinition<unknown>): Stream<F>;
  /** Replaces the rows with what an object emits, which is made for each task and each attempt at a batch. */
  batchBolt<const Outputs extends FieldList = NoFields>(
    bolt: { readonly outputs?: Outputs } & BatchBoltCode<F, NoInfer<RowOf<Outputs>>>,
  ): Stream<Flat<RowOf<Outputs>>>;

  /** The others must have the same fields, in any order. */
  merge(...others: { readonly [types]?: F }[]): Stream<F>;
  /** Within each batch: the key, this row's other fields, and the other's. An outer join fills in nulls. */
  join<G, const K extends Name<F> & Name<G>, Type extends JoinType = "inner">(
    other: { readonly [types]?: G },
    options: { readonly on: readonly K[]; readonly type?: Type },
  ): Stream<Flat<Pick<F, K> & Rest<F, K, Type, "right" | "outer"> & Rest<G, K, Type, "left" | "outer">>>;

  /** The tasks for the steps since the last repartition, and up to the next. The largest hint among them wins. */
  parallelismHint(tasks: number): Stream<F>;
  /** Names the component of those steps, in logs and statistics. */
  name(name: string): Stream<F>;
  /** Overrides the topology's config for that component. Straight after `newStream`, for the coordinator too. */
  config(config: Config): Stream<F>;
  readonly [types]?: F;
}

/** A state, whose updates have the type `New`, and which holds the aggregates `Stored` for each key. */
export interface TridentState<S, New, Stored> {
  /** What each batch wrote, as it commits. */
  newValuesStream(): Stream<New>;
  parallelismHint(tasks: number): TridentState<S, New, Stored>;
  config(config: Config): TridentState<S, New, Stored>;
  readonly [types]?: readonly [S, Stored];
}

/** Each call adds to it. Export it as a module's default, or give it to `run`. */
export interface TridentTopology {
  /** The spout's position is stored under `name`. */
  newStream<F, Plan extends Value>(name: string, spout: BatchSpout<F, Plan>): Stream<Flat<F>>;
  /** Each request for the function is a batch of one row. The answer is the rows of the last step that is added. */
  newDRPCStream(name: string): Stream<{ readonly args: string }>;
  /** A state that is only queried. */
  newStaticState<S extends State>(name: string, state: StateDefinition<S>): TridentState<S, never, never>;
}

export type TridentOptions = TopologyOptions;
