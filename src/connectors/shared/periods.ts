import { setTimeout as sleep } from "node:timers/promises";
import { MAX_TIMER_MS } from "../../engine/clock.ts";
import { duration } from "../../topology/options.ts";

export const period = duration.refine((ms) => ms > 0, "above zero");

/** Does `work` after each pause, until it fails or `signal` aborts. */
export async function repeat(pauseMs: number, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  try {
    for (;;) await sleep(Math.min(pauseMs, MAX_TIMER_MS), undefined, { signal }).then(work);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
