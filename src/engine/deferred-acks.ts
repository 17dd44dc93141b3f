import type { Verdict } from "./ledger.ts";
import type { EngineTuple } from "./tuple.ts";

type Conclude = (tuple: EngineTuple, verdict: Verdict) => void;

/** Acks that a bolt has given, and that wait until its work is durable. */
export class DeferredAcks {
  readonly #conclude: Conclude;
  readonly #taken = new Set<readonly EngineTuple[]>();
  #fresh: EngineTuple[] = [];
  #isAbandoned = false;

  constructor(conclude: Conclude) {
    this.#conclude = conclude;
  }

  /** How many have been given since the last `take`. */
  get size(): number {
    return this.#fresh.length;
  }

  add(tuple: EngineTuple): void {
    tuple.settled = true;
    if (this.#isAbandoned) this.#conclude(tuple, "faulted");
    else this.#fresh.push(tuple);
  }

  /** Takes the acks given so far. The result gives those tuples their verdict. */
  take(): (verdict: Verdict) => void {
    const tuples = this.#fresh;
    this.#fresh = [];
    this.#taken.add(tuples);
    return (verdict) => {
      if (this.#taken.delete(tuples)) for (const tuple of tuples) this.#conclude(tuple, verdict);
    };
  }

  forEach(visit: (tuple: EngineTuple) => void): void {
    for (const tuples of [...this.#taken, this.#fresh]) for (const tuple of tuples) visit(tuple);
  }

  /** The instance has ended, and what it has not made durable is gone. */
  abandon(): void {
    this.#isAbandoned = true;
    this.take();
    for (const tuples of this.#taken) for (const tuple of tuples) this.#conclude(tuple, "faulted");
    this.#taken.clear();
  }
}
