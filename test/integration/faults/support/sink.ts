import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** One number's arrival at the sink, with the machines that it passed through. */
export interface Arrival {
  readonly timeMs: number;
  readonly number: number;
  readonly origin: number;
  readonly via: number;
  readonly sink: number;
  /** The Python child's, on the machine `via`. */
  readonly pid: number;
}

/** What the load has recorded. */
export class Sink {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The spout has been told that every number below this is done. */
  get acked(): number {
    return Number(this.#read("offset"));
  }

  arrivals(): Arrival[] {
    return this.#read("sink")
      .split("\n")
      .slice(0, -1)
      .map((line) => {
        const [timeMs, sink, number, origin, pid, via] = JSON.parse(line).map(Number);
        return { timeMs, sink, number, origin, pid, via };
      });
  }

  /** Numbers that were acked and never arrived. */
  lost(): number[] {
    const { acked } = this;
    const arrived = new Set(this.arrivals().map(({ number }) => number));
    return Array.from({ length: acked }, (_, number) => number).filter((number) => !arrived.has(number));
  }

  /** The longest time, since `fromMs`, for which a reader that needs every number in order would have waited. */
  longestPauseMs(fromMs: number): number {
    const firstMs = new Map(
      this.arrivals()
        .toReversed()
        .map(({ number, timeMs }) => [number, timeMs]),
    );
    let [reachedMs, longestMs] = [fromMs, 0];
    for (let number = 0; firstMs.has(number); number++) {
      const timeMs = Math.max(reachedMs, firstMs.get(number) as number);
      longestMs = Math.max(longestMs, timeMs - reachedMs);
      reachedMs = timeMs;
    }
    return longestMs;
  }

  #read(name: string): string {
    const file = join(this.#folder, name);
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  }
}
