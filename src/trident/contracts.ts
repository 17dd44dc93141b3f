// What plugs into Trident: sources of batches, states, and functions that take many rows at a time.
// A row is an array in the order of its stream's fields. As with a tuple's values, forwarding it keeps it exact.
import type { Config, Fields, TaskContext } from "../topology/component.ts";
import type { Value, Values } from "../values/value.ts";

declare const types: unique symbol;

export type Eventually<T> = T | Promise<T>;

/** What a spout promises about a replay, or what a state needs of one. */
export type Guarantee = "transactional" | "opaque" | "non-transactional";

/** One attempt at one batch. */
export interface Batch {
  /** From 1, without gaps. A replay keeps it. */
  readonly txid: number;
  /** Rises with every attempt at any batch, across restarts too, and so in the order of commits: a write stamp. */
  readonly attempt: number;
  /** Names this series of txids. It changes only when the metadata is lost, and txids start again from 1. */
  readonly lineage: string;
}

/** What `plan` returns when the input has ended. */
export const END: unique symbol = Symbol.for("shamal.trident.end");

export interface CoordinatorContext extends TaskContext {
  /** Says that `plan` may now have something. It is cheap, and may be called at any time. */
  wake(): void;
}

/** Decides what each batch holds. There is one for a spout, and its calls never overlap. */
export interface BatchCoordinator<Plan extends Value = Value> {
  /**
   * Describes the batch that follows `previous`, which is the last plan before it, from an earlier run perhaps.
   * It must not wait for data: with none it returns undefined, and is asked again after `wake`.
   * A transactional spout's plan is stored before it is emitted, and a replay uses it again. Any other spout is asked
   * again, with the `previous` of the batch that failed. Plans are stored as JSON, so keep them small.
   */
  plan(previous: Plan | undefined, txid: number): Eventually<Plan | undefined | typeof END>;
  /** The batch has committed, and that is on record. In txid order; a crash may skip the call. */
  success?(plan: Plan, txid: number): Eventually<void>;
  close?(): Eventually<void>;
}

export interface RowOutput {
  /** The array is Trident's from then on. */
  emit(row: Values): void;
  /** Resolves once the queues downstream have room. Await it inside a long run of emits. */
  ready(): Promise<void>;
}

/** Emits one task's share of each batch: see `taskIndex` and `taskCount`. Its calls never overlap. */
export interface BatchEmitter<Plan extends Value = Value> {
  /** A throw or a rejection fails the batch. */
  emit(plan: Plan, out: RowOutput, batch: Batch): Eventually<void>;
  /** As the coordinator's. */
  success?(plan: Plan, txid: number): Eventually<void>;
  close?(): Eventually<void>;
}

/** A source of batches, whose rows have the fields `F`. Making one does no I/O. */
export interface BatchSpout<F = Fields, Plan extends Value = Value> {
  readonly kind: Guarantee;
  readonly fields: readonly string[];
  /** What is wrong with the options that it was made from, as the rest of a sentence about it. */
  readonly fault?: string | undefined;
  /** Added to the config of the components that its coordinator and its emitters run in. */
  readonly config?: Config;
  coordinator(context: CoordinatorContext): Eventually<BatchCoordinator<Plan>>;
  emitter(context: TaskContext): Eventually<BatchEmitter<Plan>>;
  readonly [types]?: F;
}

/**
 * One task's part of a state. For every batch, with rows for this task or without, it gets `begin`, the updates and
 * `commit`, one batch at a time. After a failure, `begin` comes again with the same txid and a higher attempt, whether
 * `commit` was reached or not.
 */
export interface State {
  /**
   * The newest batch that any task has begun on this state; undefined if none has. Asked before a task's first `begin`,
   * to find state and metadata that do not belong together. Absent if the state cannot tell.
   */
  lastBatch?(): Eventually<Pick<Batch, "txid" | "lineage"> | undefined>;
  begin?(batch: Batch): Eventually<void>;
  /** Resolves once the updates are durable. */
  commit?(batch: Batch): Eventually<void>;
  close?(): Eventually<void>;
}

/**
 * A value for each key. A key is the values of the grouped fields, or `[]` for an aggregate of the whole stream; it has
 * no exact source, so `1.0` is `1`. It comes to the task that owns its partition.
 */
export interface MapState<V extends Value = Value> extends State {
  /** For queries, which come at any time, during a commit too. A key may come twice. */
  multiGet(keys: readonly Values[]): Eventually<readonly (V | undefined)[]>;
  /** Between `begin` and `commit`, once at most, with distinct keys. Gives each key's value after the batch. */
  multiUpdate(keys: readonly Values[], update: (stored: V | undefined, index: number) => V): Eventually<readonly V[]>;
  /** Every key of this task, with its value. Absent if the store cannot list keys. */
  entries?(): AsyncIterable<readonly (readonly [key: Values, value: V])[]>;
}

export interface StateContext extends TaskContext {
  /** Unique in the topology, and the same after a step is added or the parallelism changes. Name tables by it. */
  readonly stateName: string;
}

/** A state that batches are committed to. Making one does no I/O. */
export interface StateDefinition<S extends State = State> {
  readonly kind: Guarantee;
  /** As a spout's. */
  readonly fault?: string | undefined;
  /** Added to the config of the component that it runs in: `opensTables(store)`, if it opens a table. */
  readonly config?: Config;
  /** Called once per task, and again after a restart. */
  open(context: StateContext): Eventually<S>;
}

export interface FunctionContext extends TaskContext {
  /** The fields of the rows that it is given. */
  readonly inputFields: readonly string[];
}

export interface OpenBatchFunction {
  /**
   * Takes some rows of one batch, and calls `emit` for each result, with the index of the row that it came from.
   * Calls overlap, for one batch and for several. A rejection fails the batch.
   */
  apply(rows: readonly Values[], emit: (index: number, values: Values) => void): Promise<void>;
  close?(): Eventually<void>;
}

/**
 * A function of many rows at a time, whose results have the fields `F`. `each` appends them to their input row, and
 * `flatMap` puts them in its place; `filter` keeps the rows that have any result.
 */
export interface BatchFunction<F = Fields> {
  readonly fields: readonly string[];
  /** As a spout's. */
  readonly fault?: string | undefined;
  /** Added to the config of the component that it runs in. */
  readonly config?: Config;
  /** Called once per task, and again after a restart. */
  open(context: FunctionContext): Eventually<OpenBatchFunction>;
  readonly [types]?: F;
}
