import type { Cancel, Clock } from "../engine/clock.ts";

interface Timer {
  readonly dueMs: number;
  readonly callback: () => void;
}

/** A clock that moves only when told to. */
export class FakeClock implements Clock {
  #now = 0;
  /** Soonest first. */
  #timers: Timer[] = [];

  now(): number {
    return this.#now;
  }

  defer(callback: () => void): void {
    this.after(0, callback);
  }

  after(ms: number, callback: () => void): Cancel {
    const timer = { dueMs: this.#now + ms, callback };
    this.#timers.splice(this.#timers.findLastIndex(({ dueMs }) => dueMs <= timer.dueMs) + 1, 0, timer);
    return () => {
      this.#timers = this.#timers.filter((other) => other !== timer);
    };
  }

  /** Moves to the next timer and fires it; or, if none is due by then, moves to `limitMs` and returns false. */
  stepTowards(limitMs: number): boolean {
    const [timer] = this.#timers;
    const fires = timer !== undefined && timer.dueMs <= limitMs;
    this.#now = Math.max(this.#now, fires ? timer.dueMs : limitMs);
    if (fires) this.#timers.shift()?.callback();
    return fires;
  }
}
