import type { EngineTuple } from "../engine/tuple.ts";

const RING_SIZE = 32_768;
const MAX_RING_BYTES = 32 * 2 ** 20;

/**
 * The tuples that one child has been sent and has not settled, by their sequence numbers. Recent ones live in a
 * ring. One that leaves it unsettled is kept only while a spout waits on it; otherwise its id expires.
 */
export class Deliveries {
  lastId = 0;
  readonly #ring: (EngineTuple | undefined)[] = new Array(RING_SIZE).fill(undefined);
  readonly #stragglers = new Map<number, EngineTuple>();
  readonly #onExpired: (tuple: EngineTuple) => void;
  #oldestId = 1;
  #ringCount = 0;
  #ringBytes = 0;

  constructor(onExpired: (tuple: EngineTuple) => void) {
    this.#onExpired = onExpired;
  }

  get size(): number {
    return this.#ringCount + this.#stragglers.size;
  }

  get stragglers(): number {
    return this.#stragglers.size;
  }

  /** Records a tuple under the next id. Only tuples that the child has read are moved out to save memory. */
  add(tuple: EngineTuple, readUpTo: number): void {
    const id = ++this.lastId;
    while (id - this.#oldestId >= RING_SIZE || (this.#ringBytes > MAX_RING_BYTES && this.#oldestId <= readUpTo)) {
      this.#evictOldest();
    }
    this.#ring[id % RING_SIZE] = tuple;
    this.#ringCount++;
    this.#ringBytes += tuple.bytes;
  }

  find(id: number): EngineTuple | undefined {
    return id >= this.#oldestId && id <= this.lastId ? this.#ring[id % RING_SIZE] : this.#stragglers.get(id);
  }

  remove(id: number): EngineTuple | undefined {
    const tuple = this.find(id);
    if (tuple === undefined) return undefined;
    if (id < this.#oldestId) {
      this.#stragglers.delete(id);
    } else {
      this.#ring[id % RING_SIZE] = undefined;
      this.#ringCount--;
      this.#ringBytes -= tuple.bytes;
    }
    return tuple;
  }

  /** Why `find` has nothing for an id. One that is both old and settled passes for expired. */
  absence(id: number): "unknown" | "expired" | "settled" {
    if (!(id >= 1 && id <= this.lastId)) return "unknown";
    return id < this.#oldestId ? "expired" : "settled";
  }

  /** Lets go of stragglers whose trees have ended. */
  sweep(): void {
    for (const [id, tuple] of this.#stragglers) {
      if (tuple.awaited) continue;
      this.#stragglers.delete(id);
      this.#onExpired(tuple);
    }
  }

  /** The unsettled tuples with ids from `fromId` on, oldest first. */
  *from(fromId: number): Generator<EngineTuple> {
    if (fromId < this.#oldestId) for (const [id, tuple] of this.#stragglers) if (id >= fromId) yield tuple;
    for (let id = Math.max(fromId, this.#oldestId); id <= this.lastId; id++) {
      const tuple = this.#ring[id % RING_SIZE];
      if (tuple) yield tuple;
    }
  }

  #evictOldest(): void {
    const id = this.#oldestId;
    const tuple = this.remove(id);
    this.#oldestId++;
    if (tuple?.awaited) this.#stragglers.set(id, tuple);
    else if (tuple) this.#onExpired(tuple);
  }
}
