import type { Span } from "../engine/insight/findings.ts";
import type { ChildMeter } from "../engine/insight/meter.ts";
import { Queue } from "../engine/queue.ts";

/**
 * Times a bolt's child from outside. It is at work while it has tuples that it has not shown to have read, and works in
 * order, so the time between two of its reports belongs to the tuples between them.
 */
export class Workload {
  readonly #meter: ChildMeter;
  /** Sampled tuples that it has not begun on, with when they were sent. */
  readonly #sampled = new Queue<{ readonly id: number; readonly span: Span; readonly sentMs: number }>();
  #readUpTo = 0;
  /** Undefined while it is idle, or kept from writing. */
  #busySinceMs: number | undefined;
  #heardMs = 0;
  /** Work for which no tuple has been reported yet. */
  #openMs = 0;

  constructor(meter: ChildMeter) {
    this.#meter = meter;
  }

  sample(id: number, span: Span, now: number): void {
    this.#sampled.push({ id, span, sentMs: now });
  }

  /** Called when tuples are written, and now and then, so that one long tuple shows as work before its end. */
  update(now: number, isBusy: boolean): void {
    const ms = now - (this.#busySinceMs ?? now);
    this.#meter.worked(ms);
    this.#openMs += ms;
    this.#busySinceMs = isBusy ? now : undefined;
  }

  /** Called after a run of its messages. */
  heard(now: number, isBusy: boolean, readUpTo: number): void {
    this.update(now, isBusy);
    for (let next = this.#sampled.peek(); next && next.id <= readUpTo; next = this.#sampled.peek()) {
      // The time in the pipe was waiting, not work.
      if (next.span.takenMs !== undefined) next.span.takenMs += Math.max(0, this.#heardMs - next.sentMs);
      this.#sampled.shift();
    }
    this.#heardMs = now;
    if (readUpTo === this.#readUpTo) return;
    this.#meter.finished(readUpTo - this.#readUpTo, this.#openMs);
    this.#readUpTo = readUpTo;
    this.#openMs = 0;
  }
}
