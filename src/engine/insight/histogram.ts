/** Upper bounds, in the unit of what is observed. For milliseconds they reach from 10 µs to a minute. */
export const BOUNDS = [
  ...[0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500],
  ...[1000, 2500, 5000, 10_000, 30_000, 60_000],
] as const;

/** A histogram as plain data. `counts` is by bucket, not cumulative, and ends with what is past the last bound. */
export interface Distribution {
  readonly counts: readonly number[];
  readonly sum: number;
}

export class Histogram {
  readonly bounds: readonly number[];
  readonly #counts: Float64Array;
  #sum = 0;
  /** Neighbouring values are alike, so the search starts where the last one ended. */
  #bucket = 0;

  constructor(bounds: readonly number[] = BOUNDS) {
    this.bounds = bounds;
    this.#counts = new Float64Array(bounds.length + 1);
  }

  observe(value: number, times = 1): void {
    const { bounds } = this;
    let bucket = this.#bucket;
    while (bucket < bounds.length && value > (bounds[bucket] as number)) bucket++;
    while (bucket > 0 && value <= (bounds[bucket - 1] as number)) bucket--;
    this.#bucket = bucket;
    (this.#counts[bucket] as number) += times;
    this.#sum += value * times;
  }

  read(): Distribution {
    return { counts: [...this.#counts], sum: this.#sum };
  }
}

export function countOf({ counts }: Distribution): number {
  return counts.reduce((sum, count) => sum + count, 0);
}

export function meanOf(distribution: Distribution): number | undefined {
  const count = countOf(distribution);
  return count === 0 ? undefined : distribution.sum / count;
}

/** Interpolated within its bucket, as Prometheus does. */
export function quantileOf(
  distribution: Distribution,
  share: number,
  bounds: readonly number[] = BOUNDS,
): number | undefined {
  let rank = share * countOf(distribution);
  for (const [bucket, count] of distribution.counts.entries()) {
    const [low = 0, high = low] = [bounds[bucket - 1], bounds[bucket]];
    if (count > 0 && rank <= count) return low + ((high - low) * rank) / count;
    rank -= count;
  }
  return undefined;
}
