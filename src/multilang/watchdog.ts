import { type Settings, startTimeoutSecs, subprocessTimeoutSecs } from "../topology/settings.ts";

export const PULSE_MS = 250;
const SLOW_START_NOTICE_MS = 5000;

/**
 * Times a child's start-up and its silences. It counts pulses instead of reading a clock,
 * so time for which the host's own loop was blocked never counts against the child.
 */
export class Watchdog {
  started = false;
  readonly timeoutSecs: number;
  readonly startTimeoutSecs: number;
  #ageMs = 0;
  #silentMs = 0;

  constructor(settings: Settings) {
    this.timeoutSecs = subprocessTimeoutSecs(settings);
    this.startTimeoutSecs = startTimeoutSecs(settings);
  }

  heard(): void {
    this.#silentMs = 0;
  }

  pulse(owesAnswer: boolean): "fine" | "slow start" | "never started" | "hung" {
    if (!this.started) {
      // A spout owes nothing while it waits for the bolts to start.
      if (!owesAnswer) return "fine";
      this.#ageMs += PULSE_MS;
      if (this.#ageMs > this.startTimeoutSecs * 1000) return "never started";
      return this.#ageMs === SLOW_START_NOTICE_MS ? "slow start" : "fine";
    }
    this.#silentMs = owesAnswer ? this.#silentMs + PULSE_MS : 0;
    return this.#silentMs > this.timeoutSecs * 1000 ? "hung" : "fine";
  }
}
