import { renameSync, writeFileSync } from "node:fs";

const WARMUP_SHARE = 1 / 4;

/** A record of about 100 bytes as JSON. */
export function recordOf(id: number) {
  return { id, user: `user-${id % 5000}`, text: `the wind came from the north on day ${id % 997}, and brought sand` };
}

export function* batchesOf(records: number, size: number) {
  for (let from = 0; from < records; from += size) {
    yield Array.from({ length: Math.min(size, records - from) }, (_, index) => recordOf(from + index));
  }
}

/** Times a contender from inside its process, so that its start does not count. */
export class Meter {
  readonly records: number;
  readonly #resultFile: string;
  readonly #seen: Uint8Array;
  readonly #warmup: number;
  #count = 0;
  #startMs = 0;

  constructor(records: number, resultFile: string) {
    this.records = records;
    this.#resultFile = resultFile;
    this.#seen = new Uint8Array(records);
    this.#warmup = Math.ceil(records * WARMUP_SHARE);
  }

  get isComplete(): boolean {
    return this.#count === this.records;
  }

  /** Once every id from 0 has been given, the rate is written. A repeat does not count. */
  done(id: number): void {
    if (this.#seen[id] !== 0) return;
    this.#seen[id] = 1;
    if (++this.#count === this.#warmup) this.#startMs = performance.now();
    if (!this.isComplete) return;
    const rate = (1000 * (this.records - this.#warmup)) / (performance.now() - this.#startMs);
    writeFileSync(`${this.#resultFile}.part`, String(rate));
    renameSync(`${this.#resultFile}.part`, this.#resultFile);
  }
}
