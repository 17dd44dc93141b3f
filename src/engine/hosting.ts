// What the engine offers a component beyond the public API. It is enough to put another process behind a task.

import type { Bolt, BoltCode, BoltOutput, Fields, Spout, SpoutOutput, TaskContext } from "../topology/component.ts";
import type { DrpcExchange } from "../topology/drpc-exchange.ts";
import type { Settings } from "../topology/settings.ts";
import type { InputSpec } from "../topology/spec.ts";
import type { StateStore, StateTable, StoreSpec } from "../topology/state-store.ts";
import type { Clock } from "./clock.ts";
import type { DeferredAcks } from "./deferred-acks.ts";
import { StartError } from "./errors.ts";
import type { ChildMeter } from "./insight/meter.ts";
import type { TaskMetrics } from "./insight/task-metrics.ts";
import type { Root, Verdict } from "./ledger.ts";
import type { TaskLog } from "./task-log.ts";
import type { EngineTuple } from "./tuple.ts";

export interface HostContext extends TaskContext {
  /** Storm's `storm.id`: it names this run or submission, and outlives its workers. */
  readonly topologyId: string;
  readonly log: TaskLog;
  readonly clock: Clock;
  /** The time of ticks and timeouts, which a test may hold still. */
  readonly timeline: Clock;
  readonly settings: Settings;
  readonly inputs: readonly InputSpec[];
  readonly meter: ChildMeter;
  readonly metrics: TaskMetrics;
  /** Ends this instance and starts another after a pause. `cured` says that the cause is gone: the pause is short. */
  crash(error: unknown, cured?: boolean): void;
  openDrpc(): Promise<DrpcExchange>;
  /** A child for one of the programs that this component declares, whose tuples have these fields. */
  createProgram(name: string, inputFields: readonly string[]): HostedProgram;
}

/** The caller prepares it, feeds it and cleans it up. */
export interface HostedProgram {
  readonly bolt: HostedBolt;
  readonly settings: Settings;
}

/** What a worker lends to its tasks, and the engine only hands on. */
export interface Services {
  openTable(task: HostContext, name: string, store?: StoreSpec | StateStore): Promise<StateTable>;
  openDrpc(task: HostContext): Promise<DrpcExchange>;
  createProgram(task: HostContext, name: string, inputFields: readonly string[]): HostedProgram;
}

/** `openDrpc`, for a component that runs outside a topology of ours. */
export function noDrpc(): Promise<never> {
  return Promise.reject(new StartError('DRPC works only in "shamal run" and on a Shamal cluster.'));
}

/** `createProgram`, for the same. */
export function noPrograms(): never {
  throw new StartError('a script works as a Trident function only in "shamal run" and on a Shamal cluster.');
}

interface HostOutput {
  /** The queues downstream are past their configured size: produce nothing more until `ready`. */
  readonly overloaded: boolean;
}

export interface HostSpoutOutput extends SpoutOutput, HostOutput {
  /** `emit`, for an array that the caller gives up. */
  send(
    values: readonly unknown[],
    stream: string | undefined,
    task: number | undefined,
    id: unknown,
  ): readonly number[];
  /** Accounts for an emit that `send` threw on: a tracked one fails, and another is lost. */
  refuse(id: unknown): void;
  /** A message that has failed is back with its sender, so the lack of a replay is no loss. */
  excuse(id: unknown): void;
  /** A finished spout has gone, so it can hear no more verdicts. */
  leave(): void;
}

export type Anchors = EngineTuple | readonly EngineTuple[] | undefined;

export interface HostBoltOutput extends BoltOutput, HostOutput {
  /** `emit`, for an array that the caller gives up. */
  send(
    values: readonly unknown[],
    stream: string | undefined,
    task: number | undefined,
    anchors: Anchors,
  ): readonly number[];
  /** Emits rows on the default stream, each anchored to all of `anchors`, at a cost of their sum and not their product. */
  sendJointly(rows: readonly (readonly unknown[])[], anchors: readonly EngineTuple[]): void;
  /** Emits a row on the default stream as a tree of its own, which has no timeout. Settling the result ends it early. */
  sendTracked(values: readonly unknown[], onVerdict: (verdict: Verdict) => void): Root;
  /** Does nothing to a tuple that already has its verdict. */
  settle(tuple: EngineTuple, verdict: Verdict): void;
  /** Gives a verdict to untracked tuples that the bolt no longer keeps. */
  settleForgotten(count: number, verdict: Verdict): void;
  /** Accounts for a refused emit that has no input to fail. */
  dropEmit(): void;
  /** Keeps emits from their receivers until `release`. */
  hold(): void;
  release(): void;
  /** While false, only ticks are delivered. */
  accept(accepting: boolean): void;
  /** From now on, and until this instance ends, its acks reach their spouts only through the result. */
  deferAcks(): DeferredAcks;
}

interface Hosted {
  /** Called before the engine yields to I/O, if the task has run since. */
  flush?(): void;
  /**
   * Whether all that was handed over has been worked through. A drain asks until it is so.
   * `isExhausted` says that the input was finite, and that a bolt has now had the last of it.
   */
  caughtUp?(isExhausted?: boolean): boolean;
}

export interface HostedSpout extends Omit<Spout, "open">, Hosted {
  open?(out: HostSpoutOutput): void | Promise<void>;
  /** Whether it awaits data outside `next`. A drain treats that as it does an async `next`. */
  isFetching?(): boolean;
  /** What a person would know a message by, if not by its id. */
  nameOf?(id: unknown): unknown;
}

export interface HostedBolt extends Bolt<Fields, HostBoltOutput>, Hosted {
  /** Tuples that it has been handed, and has not begun on. */
  unbegun?(): Iterable<EngineTuple>;
}

export interface HostedSpoutCode {
  readonly role: "spout";
  create(context: HostContext): HostedSpout;
}

export interface HostedBoltCode extends Omit<BoltCode, "create"> {
  create(context: HostContext): HostedBolt;
}

export type HostedCode = HostedSpoutCode | HostedBoltCode;

export function spoutCode(create: (context: HostContext) => HostedSpout): HostedCode {
  return { role: "spout", create };
}

/** For a bolt that settles its own tuples. */
export function boltCode(create: (context: HostContext) => HostedBolt): HostedCode {
  return { role: "bolt", acking: "manual", concurrency: 1, ordered: true, create };
}
