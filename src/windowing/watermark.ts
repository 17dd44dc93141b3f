/** One task that feeds a window. */
export class Source {
  readonly name: string;
  latestMs = Number.NEGATIVE_INFINITY;
  quietMs = 0;

  constructor(name: string) {
    this.name = name;
  }
}

/**
 * How far event time has come: the latest timestamp of the source that is furthest behind, less the allowed lag.
 * It moves with each tuple and not by a timer, so without `idleMs` the pace of the input has no bearing on it.
 */
export class Watermark {
  /** Never goes back. */
  ms = Number.NEGATIVE_INFINITY;
  readonly #sources: readonly Source[];
  readonly #lagMs: number;
  readonly #idleMs: number;
  /** The latest timestamp from anywhere, and for how long there has been none at all. */
  #latestMs = Number.NEGATIVE_INFINITY;
  #quietMs = 0;

  constructor(sources: readonly Source[], lagMs: number, idleMs = Number.POSITIVE_INFINITY) {
    this.#sources = sources;
    this.#lagMs = lagMs;
    this.#idleMs = idleMs;
  }

  /** The source that is keeping the watermark behind another's tuples, by having been silent for `ms`. */
  laggard(ms: number): Source | undefined {
    const isHolding = ({ latestMs, quietMs }: Source) =>
      quietMs >= ms && quietMs < this.#idleMs && latestMs < this.#latestMs - ms;
    return this.#sources.find(isHolding);
  }

  /** Tells of a timestamp from before a restart. */
  recall(timeMs: number): void {
    this.#latestMs = Math.max(this.#latestMs, timeMs);
  }

  observe(source: Source, timeMs: number): void {
    source.quietMs = this.#quietMs = 0;
    if (timeMs <= source.latestMs) return;
    source.latestMs = timeMs;
    this.recall(timeMs);
    this.#update();
  }

  /** Tells of time in which tuples would have been taken, had any come. */
  wait(ms: number): void {
    this.#quietMs += ms;
    for (const source of this.#sources) source.quietMs += ms;
    this.#update();
  }

  #update(): void {
    let leastMs = Number.POSITIVE_INFINITY;
    for (const { latestMs, quietMs } of this.#sources)
      if (quietMs < this.#idleMs && latestMs < leastMs) leastMs = latestMs;
    // With every source idle, event time goes on at the pace of the clock.
    if (leastMs === Number.POSITIVE_INFINITY) leastMs = this.#latestMs + this.#quietMs;
    this.ms = Math.max(this.ms, leastMs - this.#lagMs);
  }
}
