import { Queue } from "../queue.ts";
import type { EngineTuple } from "../tuple.ts";

const SLACK = 16;

/** The tracked tuples that a bolt has taken and not settled at once. A verdict costs nothing: they are weeded later. */
export class Holdings {
  readonly #tuples = new Queue<EngineTuple>();
  #weedAt = SLACK;

  add(tuple: EngineTuple): void {
    this.#tuples.push(tuple);
  }

  /** Most bolts settle in order, and then this looks only at what it drops. */
  trim(): void {
    const tuples = this.#tuples;
    while (tuples.size > 0 && !isHeld(tuples.peek() as EngineTuple)) tuples.shift();
    if (tuples.size < this.#weedAt) return;
    for (let left = tuples.size; left > 0; left--) {
      const tuple = tuples.shift() as EngineTuple;
      if (isHeld(tuple)) tuples.push(tuple);
    }
    this.#weedAt = 2 * tuples.size + SLACK;
  }

  forEach(visit: (tuple: EngineTuple) => void): void {
    this.#tuples.forEach((tuple) => {
      if (!tuple.settled) visit(tuple);
    });
  }
}

function isHeld(tuple: EngineTuple): boolean {
  return !tuple.settled && tuple.awaited;
}
