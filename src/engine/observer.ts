import { preview } from "../values/json-encode.ts";
import type { Values } from "../values/value.ts";
import type { Verdict } from "./ledger.ts";
import type { TaskLog } from "./task-log.ts";
import type { EngineTuple, Origin } from "./tuple.ts";

/** Watches one task. A task without one pays a single comparison per event. */
export interface Observer {
  /** `messageKey` is given for a spout's tracked emit. */
  emitted(origin: Origin, values: Values, taskIds: readonly number[], messageKey?: unknown): void;
  settled(tuple: EngineTuple, verdict: Verdict): void;
  /** A spout hears a verdict. */
  resolved(messageKey: unknown, verdict: Verdict): void;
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
