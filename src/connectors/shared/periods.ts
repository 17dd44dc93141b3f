import { setTimeout as sleep } from "node:timers/promises";
import { duration } from "../../topology/options.ts";

/** About 24 days. A timer that is any longer fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export const period = duration.refine((ms) => ms > 0, "above zero");

/** Does `work` after each pause, until it fails or `signal` aborts. */
export async function repeat(pauseMs: number, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  try {
    for (;;) await sleep(Math.min(pauseMs, MAX_TIMER_MS), undefined, { signal }).then(work);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
