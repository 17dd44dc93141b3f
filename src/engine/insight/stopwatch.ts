import type { Clock } from "../clock.ts";
import type { Meter } from "./meter.ts";

/** The time of one async call, which stands for all that began in its step. */
export interface Timing {
  calls: number;
  /** What each took before it returned its promise, and when that was. */
  syncMs: number;
  returnedMs: number;
}

/** Times a native bolt by its steps, so that no tuple costs a reading of the clock. */
export class Stopwatch {
  readonly #meter: Meter;
  readonly #clock: Clock;
  readonly #concurrency: number;
  #timing: Timing | undefined;
  #openCalls = 0;
  #countedMs = 0;

  constructor(meter: Meter, clock: Clock, concurrency: number) {
    this.#meter = meter;
    this.#clock = clock;
    this.#concurrency = concurrency;
  }

  began(call: { timing: Timing | undefined }): void {
    if (this.#timing) this.#timing.calls++;
    else this.#timing = call.timing = { calls: 1, syncMs: 0, returnedMs: 0 };
  }

  stepped(tuples: number, ms: number): void {
    const timing = this.#timing;
    const done = tuples - (timing?.calls ?? 0);
    this.#meter.worked(ms);
    this.#meter.threadMs += ms;
    this.#meter.finished(done, (ms * done) / tuples);
    if (!timing) return;
    timing.syncMs = ms / tuples;
    timing.returnedMs = this.update();
    this.#openCalls += timing.calls;
    this.#timing = undefined;
  }

  ended({ calls, syncMs, returnedMs }: Timing): void {
    const waitedMs = this.update() - returnedMs;
    this.#openCalls -= calls;
    this.#meter.finished(calls, calls * (syncMs + waitedMs));
  }

  /** Counts the calls that are under way as work, so that one which hangs shows. Returns the time. */
  update(): number {
    const now = this.#clock.now();
    this.#meter.worked((this.#openCalls * (now - this.#countedMs)) / this.#concurrency);
    this.#countedMs = now;
    return now;
  }
}
