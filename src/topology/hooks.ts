import type { Values } from "../values/value.ts";
import type { AnyTuple, Config, Log } from "./component.ts";
import type { ConfigSpec } from "./spec.ts";

interface TaskEvent {
  readonly component: string;
  readonly task: number;
}

interface EmitEvent extends TaskEvent {
  readonly stream: string;
  readonly values: Values;
  /** The tasks that it goes to. */
  readonly targets: readonly number[];
  /** Of a spout's tracked tuple. */
  readonly messageId?: unknown;
}

/** A bolt has given a verdict on `tuple`, or a spout has heard that of `messageId`. */
interface VerdictEvent extends TaskEvent {
  readonly tuple?: AnyTuple;
  readonly messageId?: unknown;
  /** Since the bolt took the tuple, or the spout emitted it. */
  readonly latencyMs: number;
}

interface WorkerEvent {
  readonly topology: string;
  /** Those that run in this worker. */
  readonly tasks: readonly TaskEvent[];
  readonly config: Config;
  readonly log: Log;
}

export type MetricPoint = { readonly name: string } & (
  | { readonly kind: "counter"; readonly value: number | Readonly<Record<string, number>> }
  | { readonly kind: "gauge"; readonly value: number }
  | { readonly kind: "histogram"; readonly value: { count: number; sum: number; p50?: number; p99?: number } }
);

/** One task's metrics. Counters and histograms have what came since the report before. */
export interface MetricsReport extends TaskEvent {
  readonly topology: string;
  /** Since 1970. */
  readonly timeMs: number;
  readonly periodMs: number;
  readonly points: readonly MetricPoint[];
}

/** Regular expressions, each of which may match anywhere in a metric's name. */
export interface MetricFilter {
  readonly whitelist?: readonly string[] | null;
  readonly blacklist?: readonly string[] | null;
}

/** Watches the tasks of each worker, shell components too. What a hook throws is logged, and harms no tuple. */
export interface Hooks extends MetricFilter {
  /** Awaited before the worker's tasks start. */
  start?(worker: WorkerEvent): unknown;
  /** Awaited after they have closed, and after the last `metrics`. */
  shutdown?(worker: WorkerEvent): unknown;
  emit?(event: EmitEvent): unknown;
  /** A bolt is about to be given a tuple that is no tick. */
  execute?(event: TaskEvent & { readonly tuple: AnyTuple }): unknown;
  ack?(event: VerdictEvent): unknown;
  fail?(event: VerdictEvent & { readonly isTimeout: boolean }): unknown;
  /** A task has logged an error: a throw, a child's report or a crash. */
  error?(event: TaskEvent & { readonly message: string }): unknown;
  /** A metrics consumer: it is called for each task once a period, and at the end. */
  metrics?(report: MetricsReport): unknown;
}

export const HOOK_NAMES = ["start", "shutdown", "emit", "execute", "ack", "fail", "error", "metrics"] as const;
export type HookName = (typeof HOOK_NAMES)[number];

/** Tells a worker, which may have only the spec, that there is code to load. */
export function markedForHooks(config: ConfigSpec, hooks: readonly unknown[]): ConfigSpec {
  return hooks.length > 0 ? { "shamal.hooks": true, ...config } : config;
}
