const SAMPLE_EVERY_MS = 5;
/** A tuple that is held for longer gives way to another, so one that is never settled does not end the sampling. */
const GIVE_UP_MS = 60_000;
const NEWEST_WEIGHT = 0.2;

/** The recent time from a start to its verdict. It follows one tuple at a time, so the others cost a comparison. */
export class Latency {
  /** Undefined until a sample has ended. */
  averageMs: number | undefined;
  sample: object | undefined;
  #startedMs = Number.NEGATIVE_INFINITY;

  offer(candidate: object, now: number): void {
    if (now - this.#startedMs < (this.sample ? GIVE_UP_MS : SAMPLE_EVERY_MS)) return;
    this.sample = candidate;
    this.#startedMs = now;
  }

  /** Returns the time that the sample took. */
  end(now: number): number {
    const ms = now - this.#startedMs;
    this.averageMs = (this.averageMs ?? ms) * (1 - NEWEST_WEIGHT) + ms * NEWEST_WEIGHT;
    this.sample = undefined;
    return ms;
  }
}
