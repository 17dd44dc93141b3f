export type Conf = Readonly<Record<string, unknown>>;

/** The task's place in the topology, under Storm's keys. */
export interface Context {
  readonly taskid?: number;
  readonly componentid?: string;
  readonly "stream->outputfields"?: Readonly<Record<string, readonly string[]>>;
  readonly "source->stream->fields"?: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>>;
  readonly [key: string]: unknown;
}

export class Tuple {
  constructor(id: string, component: string, stream: string, task: number, values: unknown[]);
  id: string;
  component: string;
  stream: string;
  task: number;
  /** An integer beyond 2^53 is a bigint. */
  values: unknown[];
  isTickTuple(): boolean;
  isHeartbeatTuple(): boolean;
}

export interface EmitDetails {
  tuple: readonly unknown[];
  stream?: string | null | undefined;
}

export interface BoltEmit extends EmitDetails {
  anchorTupleId?: string | string[] | null | undefined;
}

export interface SpoutEmit extends EmitDetails {
  /** Turns tracking on. */
  id?: unknown;
}

declare abstract class Component<Details = never> {
  /** No command arrives until `done` is called. */
  initialize(conf: Conf, context: Context, done: () => void): unknown;
  /** Takes the values as they are at the call. A callback with no parameter does not wait for the host. */
  emit(details: Details, onTaskIds?: (taskIds: number[]) => void): void;
  emitDirect(details: Details & { task: number }): void;
  log(...parts: unknown[]): void;
  logTrace(...parts: unknown[]): void;
  logDebug(...parts: unknown[]): void;
  logInfo(...parts: unknown[]): void;
  logWarn(...parts: unknown[]): void;
  logError(...parts: unknown[]): void;
  sync(): void;
  sendMsgToParent(message: object): void;
  run(): void;
}

export type { Component };

export class BasicBolt extends Component<BoltEmit> {
  /** `done()` acks, and `done(error)` fails. A throw or a rejection is reported, and fails. Calls may overlap. */
  process(tuple: Tuple, done: (error?: unknown) => void): unknown;
  ack(tuple: Tuple): void;
  fail(tuple: Tuple, error?: unknown): void;
}

/** No method is called until the last has called `done`. */
export class Spout extends Component<SpoutEmit> {
  activate(done: () => void): unknown;
  deactivate(done: () => void): unknown;
  nextTuple(done: () => void): unknown;
  ack(id: unknown, done: () => void): unknown;
  fail(id: unknown, done: () => void): unknown;
}

export interface Task {
  readonly conf: Conf;
  readonly context: Context;
  log(...parts: unknown[]): void;
}

export interface Call extends Task {
  readonly tuple: Tuple;
  /** An array is the values, a plain object has them by field, and anything else is the only one. */
  emit(item: unknown, to?: { stream?: string; task?: number }): void;
}

export interface BoltOptions {
  /** How many calls may be in progress. Default 1, which keeps the order. */
  readonly concurrency?: number;
  /** Called for each tick, as the bolt's function is for a tuple. */
  tick?(call: Call): unknown;
}

/** Runs a function or a generator, async or not, as a bolt. What it returns or yields is emitted, anchored. */
export function bolt<Fields = Record<string, unknown>>(
  process: (fields: Fields, call: Call) => unknown,
  options?: BoltOptions,
): void;

/** Keys are compared by value, so an array can be one. With no host, as in a unit test, it is only a map. */
export interface State<K = unknown, V = unknown> extends Iterable<[K, V]> {
  /** An array or an object that it returns may be changed in place. */
  get(key: K): V | undefined;
  has(key: K): boolean;
  /** Takes the value as it is when the bolt's call ends, or waits. */
  set(key: K, value: V): this;
  delete(key: K): boolean;
  /** The key's value, which becomes `value` if it had none. */
  getOrInsert(key: K, value: V): V;
  clear(): void;
  /** Counts this task's keys, one by one. */
  readonly size: number;
  keys(): IterableIterator<K>;
  values(): IterableIterator<V>;
  entries(): IterableIterator<[K, V]>;
  forEach(visit: (value: V, key: K, state: this) => void): void;
}

/** A map that survives a crash, for a bolt that has `state` declared. */
export const state: State;

export interface Metrics {
  /** Adds to a counter: 1 by default. */
  count(name: string, by?: number): void;
  /** Sets a value that may rise and fall. */
  gauge(name: string, value: number): void;
  /** Notes one value of a distribution. */
  histogram(name: string, value: number): void;
}

/** They need no registration. Only Shamal is told: Storm dies of a name that it lacks. */
export const metrics: Metrics;

type Items = AsyncIterable<unknown> | Iterable<unknown>;
export type SpoutSource = Items | ((task: Task) => Items | Promise<Items>);

/** Runs a spout that tracks each item, replays those that fail, and finishes when all are acked. */
export function spout(source: SpoutSource): void;

/** Says that this spout has nothing more: `nextTuple` is not called again, and on Shamal the run can end. */
export function finish(): void;

/** Stops the whole run with an error. Another host only hears of the error. */
export function abort(reason: unknown): void;
