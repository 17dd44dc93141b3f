import { z } from "zod";
import { Queue } from "../../engine/queue.ts";
import { duration } from "../../topology/options.ts";

export const retryOption = z
  .strictObject({
    delay: duration.prefault("100ms").describe("The pause before the first replay. Each further one doubles it."),
    maxDelay: duration.prefault("10s").describe("The longest pause."),
    limit: z.int().min(0).optional().describe("Replays after which a record goes to `errors`. Unset: no limit."),
  })
  .prefault({})
  .describe("How a record that fails is replayed.");

export type RetryPolicy = z.output<typeof retryOption>;

/** What waits for a replay. Items with the same pause fall due in order, so each pause has a plain queue. */
export class Replays<T> {
  size = 0;
  readonly #policy: RetryPolicy;
  readonly #byPause = new Map<number, Queue<{ readonly item: T; readonly dueMs: number }>>();

  constructor(policy: RetryPolicy) {
    this.#policy = policy;
  }

  /** `failures` counts from 1. */
  add(item: T, failures: number, nowMs: number): void {
    const pauseMs = Math.min(this.#policy.delay * 2 ** Math.min(failures - 1, 40), this.#policy.maxDelay);
    const queue = this.#byPause.get(pauseMs) ?? new Queue();
    this.#byPause.set(pauseMs, queue);
    queue.push({ item, dueMs: nowMs + pauseMs });
    this.size++;
  }

  takeDue(nowMs: number): T | undefined {
    if (this.size === 0) return undefined;
    for (const queue of this.#byPause.values()) {
      if ((queue.peek()?.dueMs ?? Number.POSITIVE_INFINITY) > nowMs) continue;
      this.size--;
      return queue.shift()?.item;
    }
    return undefined;
  }
}
