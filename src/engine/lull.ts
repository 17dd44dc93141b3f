import type { Clock } from "./clock.ts";

const BUSY_PERIOD_MS = 50;
/** That of a child's pulse, so that they share a wake-up. */
const STILL_PERIOD_MS = 250;
const STILL_AFTER_MS = 5000;

/** Times a recurring check, which is made less often once nothing moves: waking up is most of what idling costs. */
export class Lull {
  readonly #clock: Clock;
  #progress: number | undefined;
  #movedMs = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** `progress` is any count that grows with the work. All checks fall on the same instants. */
  msToNextCheck(progress: number, isWaiting = false): number {
    const now = this.#clock.now();
    if (isWaiting || progress !== this.#progress) [this.#progress, this.#movedMs] = [progress, now];
    const periodMs = now - this.#movedMs < STILL_AFTER_MS ? BUSY_PERIOD_MS : STILL_PERIOD_MS;
    // A timer may fire a little early, and must not be set for the same instant again.
    return periodMs * (Math.round(now / periodMs) + 1) - now;
  }
}
