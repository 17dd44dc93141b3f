export type Cancel = () => void;

/** About 24 days. A timer of the runtime's that is any longer fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** The engine's only source of time and of turns, so that a test can replay any interleaving. */
export interface Clock {
  /** Monotonic milliseconds. */
  now(): number;
  /** Milliseconds since 1970. A clock without it starts then. */
  dateMs?(): number;
  /** Calls back once waiting I/O has been served. */
  defer(callback: () => void): void;
  after(ms: number, callback: () => void): Cancel;
}

/** Calls back once a period. Periods missed by a blocked loop are skipped, not made up. */
export function every(clock: Clock, periodMs: number, callback: () => void, firstMs = periodMs): Cancel {
  let dueMs = clock.now() + firstMs;
  let cancel = clock.after(firstMs, fire);
  function fire(): void {
    const now = clock.now();
    dueMs = dueMs + periodMs > now ? dueMs + periodMs : now + periodMs;
    cancel = clock.after(dueMs - now, fire);
    callback();
  }
  return () => cancel();
}

/** A first delay, of a period or more, after which all timers of that period fire together and share one wake-up. */
export function inStep(clock: Clock, periodMs: number): number {
  return periodMs + ((periodMs - (clock.now() % periodMs)) % periodMs);
}

export function sleep(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}

/** Whether `promise` settled within `ms`. A rejection is passed on. */
export function within(clock: Clock, ms: number, promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => resolve(false));
    promise.finally(cancel).then(() => resolve(true), reject);
  });
}
