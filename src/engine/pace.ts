const PERIOD_MS = 250;
const MIN_LIMIT = 4;

/**
 * Bounds a queue by what its consumer took in the last quarter of a second. A fast consumer gets long batches,
 * while tuples do not wait in front of a slow one until they time out.
 */
export class Pace {
  limit: number;
  readonly #maxLimit: number;
  #periodEndMs = 0;
  #thisPeriod = 0;
  #lastPeriod = 0;

  constructor(maxLimit: number) {
    this.#maxLimit = maxLimit;
    this.limit = Math.min(MIN_LIMIT, maxLimit);
  }

  consumed(count: number, now: number): void {
    if (now >= this.#periodEndMs) {
      this.#lastPeriod = now < this.#periodEndMs + PERIOD_MS ? this.#thisPeriod : 0;
      this.#thisPeriod = 0;
      this.#periodEndMs = now + PERIOD_MS;
    }
    this.#thisPeriod += count;
    this.limit = Math.min(MIN_LIMIT + Math.max(this.#thisPeriod, this.#lastPeriod), this.#maxLimit);
  }
}
