import type { Timer } from "../graph.ts";
import type { Entry } from "./journal.ts";

/** Says when windows in time need a batch although no spout has rows. */
export class Schedule {
  readonly #timers: readonly Timer[];
  /** The longest that a row can stay, if it passes through every window in turn. */
  readonly #horizonMs: number;
  #lastRowsMs: number;

  /** Windows may hold rows from an earlier run. */
  constructor(timers: readonly Timer[], startMs: number) {
    this.#timers = timers;
    this.#horizonMs = timers.reduce((sum, { lengthMs, slideMs }) => sum + lengthMs + slideMs, 0);
    this.#lastRowsMs = startMs;
  }

  noteRows(timeMs: number): void {
    this.#lastRowsMs = timeMs;
  }

  /** Whether a window that may hold rows has ended since the last batch. */
  isDue({ timeMs: lastBatchMs, isLast }: Entry, nowMs: number): boolean {
    if (isLast || lastBatchMs === 0 || lastBatchMs > this.#lastRowsMs + this.#horizonMs) return false;
    return this.#timers.some(({ slideMs }) => Math.floor(nowMs / slideMs) > Math.floor(lastBatchMs / slideMs));
  }
}
