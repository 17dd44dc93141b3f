import { setTimeout as sleep } from "node:timers/promises";
import { ExplainedError, StartError } from "../../engine/errors.ts";
import type { Log } from "../../topology/component.ts";

const FIRST_PAUSE_MS = 50;
const MAX_PAUSE_MS = 5000;
const REMINDER_MS = 30_000;

/** The pause after this many failures in a row. It is jittered, so that tasks do not all come back at once. */
export function backoffMs(failures: number): number {
  return Math.round(Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), MAX_PAUSE_MS) * (1 - Math.random() / 4));
}

export interface Retrying {
  /** Completes "cannot ...", as in `read from Redis at 127.0.0.1:6379`. It must hold no password. */
  readonly what: string;
  readonly log: Pick<Log, "info" | "warn">;
  readonly signal: AbortSignal;
  /** Whether trying again may help. Default: always. */
  isTransient?(error: unknown): boolean;
  /** Default: never. */
  readonly giveUpMs?: number | undefined;
}

/** Calls `attempt` until it succeeds. An outage is logged when it begins, now and then, and when it ends. */
export async function retrying<T>(how: Retrying, attempt: () => Promise<T>): Promise<T> {
  const { what, log, signal, giveUpMs = Number.POSITIVE_INFINITY } = how;
  const startMs = performance.now();
  let warnedMs = Number.NEGATIVE_INFINITY;
  for (let failures = 0; ; ) {
    try {
      const result = await attempt();
      if (failures > 0) log.info(`can ${what} again, after ${((performance.now() - startMs) / 1000).toFixed(1)} s`);
      return result;
    } catch (cause) {
      const error = new ExplainedError(`cannot ${what}: ${reasonOf(cause)}`, { cause });
      const leftMs = startMs + giveUpMs - performance.now();
      const isLasting = cause instanceof StartError || how.isTransient?.(cause) === false;
      if (signal.aborted || leftMs <= 0 || isLasting) throw error;
      if (performance.now() - warnedMs >= REMINDER_MS) {
        warnedMs = performance.now();
        log.warn(`${error.message}. Trying again`);
      }
      await sleep(Math.min(backoffMs(++failures), leftMs), undefined, { signal }).catch(() => Promise.reject(error));
    }
  }
}

/** An error's own words. Node reports a host with several addresses as an `AggregateError` that has none. */
export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return error.errors.map(reasonOf).join("; ");
  return (error instanceof Error ? error.message : String(error)).replace(/\.$/, "");
}
