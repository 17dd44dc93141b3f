import type { Value, Values } from "../values/value.ts";
import type { InputSpec } from "./spec.ts";
import type { StateStore, StateTable, StoreSpec } from "./state-store.ts";

/** Field names with their types. */
export type Fields = { readonly [field: string]: Value };

/** Stream names with their fields. */
export type Streams = { readonly [stream: string]: Fields };

/** Storm's flat map of dotted keys. */
export type Config = Readonly<Record<string, Value>>;

type FieldName<F> = F extends unknown ? keyof F & string : never;
type FieldType<F, Name> = F extends unknown ? (Name extends keyof F ? F[Name] : never) : never;

/** A tuple whose fields do not matter, as for acking. */
export interface AnyTuple {
  /** The component that emitted it; `__system` for a tick. */
  readonly component: string;
  readonly stream: string;
  /** The task that emitted it. */
  readonly task: number;
  readonly fields: readonly string[];
  /** Emitting this array forwards the tuple exactly, down to the spelling of its numbers. */
  readonly values: Values;
  readonly isTick: boolean;
}

/** A tuple with the fields `F`. */
export interface Tuple<F = Fields> extends AnyTuple {
  get<Name extends FieldName<F>>(field: Name): FieldType<F, Name>;
}

/** From the least severe to the most. */
export type LogLevel = "trace" | "debug" | "info" | "warn" | "error";

export type Log = { readonly [Level in LogLevel]: (message: string) => void };

/** A task's own metrics. They need no registration, and outlive a restart of its instance. */
export interface Metrics {
  /** Adds to a counter: 1 by default. */
  count(name: string, by?: number): void;
  /** Sets a value that may rise and fall. */
  gauge(name: string, value: number): void;
  /** Notes one value of a distribution. */
  histogram(name: string, value: number): void;
}

/** What a component knows of its task. */
export interface TaskContext {
  readonly componentId: string;
  readonly taskId: number;
  /** This task's position among those of its component, from 0. */
  readonly taskIndex: number;
  readonly taskCount: number;
  /** The topology's config, overlaid with the component's. */
  readonly config: Config;
  /** The absolute path of the resources folder. */
  readonly resources: string;
  readonly log: Log;
  readonly metrics: Metrics;
  /** Aborted when this instance is stopped or replaced. */
  readonly signal: AbortSignal;
  /** A component's task ids in ascending order, for direct emits. */
  tasksOf(componentId: string): readonly number[];
  /** Milliseconds on the engine's monotonic clock. */
  now(): number;
  /** Stops the whole run with this error. */
  abort(error: unknown): void;
  /** Whether the run is ending because every spout has finished, and not by a drain. Ask it in `cleanup`. */
  hasInputEnded(): boolean;
  /** A table of this topology's state, in `store` or else in `shamal.state.store`. Close it in `cleanup`. */
  openTable(name: string, store?: StoreSpec | StateStore): Promise<StateTable>;
}

/** Values by field name, or all of them in order. */
export type Emitted<F> = F | Values;

export interface EmitOptions<Stream = string> {
  /** Default: `"default"`. */
  readonly stream?: Stream | undefined;
  /** The receiving task, on a stream with a direct grouping. */
  readonly task?: number | undefined;
}

/** `emit` never blocks, and returns the ids of the tasks that were chosen. */
export interface Output<S, Options = unknown> {
  emit<Stream extends keyof S & string = "default" & keyof S>(
    values: Emitted<S[NoInfer<Stream>]>,
    options?: EmitOptions<Stream> & Options,
  ): readonly number[];
  /** Resolves once the queues downstream have room. Await it inside a long async run of emits. */
  ready(): Promise<void>;
}

/** How a spout emits. A tuple with an `id` is tracked. */
export interface SpoutOutput<S = Streams, Id = unknown> extends Output<S, { readonly id?: Id | undefined }> {
  /** How many tuples the topology would take now: at least 1 whenever `next` is called. */
  readonly credit: number;
  /** Says that `next` has nothing more, ever. Verdicts still arrive, and `fail` may still emit a replay. */
  finish(): void;
}

/** How a bolt emits, anchors, acks and fails. */
export interface BoltOutput<S = Streams>
  extends Output<S, { readonly anchors?: AnyTuple | readonly AnyTuple[] | undefined }> {
  ack(tuple: AnyTuple): void;
  fail(tuple: AnyTuple): void;
}

/** Anchors every emit to the tuple being executed. */
export type BasicOutput<S = Streams> = Output<S>;

type Done = void | Promise<void>;

/** One task's instance of a spout, as `create` returns it. */
export interface Spout<S = Streams, Id = unknown> {
  open?(out: SpoutOutput<S, Id>): Done;
  activate?(out: SpoutOutput<S, Id>): Done;
  /** Emits what is ready. An async one is not called again until it settles; verdicts arrive meanwhile. */
  next(out: SpoutOutput<S, Id>): Done;
  ack?(id: Id, out: SpoutOutput<S, Id>): Done;
  fail?(id: Id, out: SpoutOutput<S, Id>): Done;
  deactivate?(out: SpoutOutput<S, Id>): Done;
  close?(): Done;
}

/** One task's instance of a bolt, as `create` returns it. */
export interface Bolt<F = Fields, Out = BoltOutput> {
  prepare?(out: Out): Done;
  /** A throw or a rejection fails the tuple. */
  execute(tuple: Tuple<F>, out: Out): Done;
  /** Takes the ticks, which are then acked. Without it they go to `execute`, as in Storm. */
  tick?(out: Out): Done;
  /** What it emits is still processed: bolts are cleaned up in graph order. */
  cleanup?(out: Out): Done;
}

export interface GroupingContext {
  /** The subscriber's task ids, ascending. */
  readonly tasks: readonly number[];
  readonly fields: readonly string[];
  readonly sourceTask: number;
}

/** Called once per sending task; the function that it returns picks the receivers of each tuple. */
export type CustomGrouping = (context: GroupingContext) => (values: Values) => number | readonly number[];

export interface SpoutCode {
  readonly role: "spout";
  create(context: TaskContext): Spout;
}

export interface BoltCode {
  readonly role: "bolt";
  readonly acking: "auto" | "manual";
  readonly concurrency: number;
  readonly ordered: boolean;
  create(context: TaskContext): Bolt;
  /** It only writes, and can do so for a Trident stream too. */
  readonly isSink?: true;
  /** Why it could not work with these inputs. Validation asks. */
  inputFaults?(inputs: readonly KnownInput[], tasks: number): Iterable<InputFault>;
}

export interface KnownInput extends InputSpec {
  readonly fields: readonly string[];
}

export interface InputFault {
  /** The index of the input that is at fault, if one is. */
  readonly input?: number;
  /** The rest of a sentence about the bolt. */
  readonly message: string;
}

export type NativeCode = SpoutCode | BoltCode;
