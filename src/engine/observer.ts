import { preview } from "../values/json-encode.ts";
import type { Values } from "../values/value.ts";
import type { Verdict } from "./ledger.ts";
import type { TaskLog } from "./task-log.ts";
import type { EngineTuple, Origin } from "./tuple.ts";

/** Watches one task. A task without one pays a single comparison per event. */
export interface Observer {
  /** `messageKey` is given for a spout's tracked emit. */
  emitted?(origin: Origin, values: Values, taskIds: readonly number[], messageKey?: unknown): void;
  /** A bolt is about to execute a tuple that is no tick. */
  taken?(tuple: EngineTuple): void;
  settled?(tuple: EngineTuple, verdict: Verdict): void;
  /** A spout hears a verdict. */
  resolved?(messageKey: unknown, verdict: Verdict, ageMs: number, isTimeout: boolean): void;
  /** The task has logged an error. */
  erred?(message: string): void;
}

export function allOf(observers: readonly Observer[]): Observer | undefined {
  if (observers.length <= 1) return observers[0];
  const toAll =
    <Event extends keyof Observer>(event: Event) =>
    (...given: Parameters<Required<Observer>[Event]>) => {
      for (const observer of observers) if (observer[event]) Reflect.apply(observer[event], observer, given);
    };
  return {
    ...{ emitted: toAll("emitted"), taken: toAll("taken"), settled: toAll("settled") },
    ...{ resolved: toAll("resolved"), erred: toAll("erred") },
  };
}

/** What `topology.debug` turns on. */
export function debugObserver(log: TaskLog): Observer {
  const word = (verdict: Verdict) => (verdict === "acked" ? "ack" : "fail");
  return {
    emitted: ({ stream }, values, taskIds) => log.info(`emit ${preview(values)} on ${stream} to tasks [${taskIds}]`),
    settled: (tuple, verdict) => log.info(`${word(verdict)} ${describeTuple(tuple)}`),
    resolved: (messageKey, verdict) => log.info(`${word(verdict)} of message ${String(messageKey)}`),
  };
}

export function describeTuple({ values, component, stream }: EngineTuple): string {
  return `${preview(values)} from ${component}:${stream}`;
}
