/** A tuple counts once for each this many bytes, so that the cap bounds memory too. */
const UNIT_BYTES = 4096;

/**
 * Bounds what a child holds without a verdict, which protects an async or batching child's memory. A child may
 * also be waiting for more before it settles anything, or never settle, so a cap that stalls is raised.
 */
export class UnsettledCap {
  limit: number;
  everSettled = false;
  #load = 0;
  /** The part of the load whose tuples have been forgotten, and how many those are. */
  #expiredLoad = 0;
  #expiredCount = 0;
  #patienceMs: number;
  #stalledMs = 0;
  /** The last tuple sent before the limit was last raised, until a verdict shows that the child was only slow. */
  #raisedAfterId = 0;

  constructor(limit: number, patienceMs: number) {
    this.limit = limit;
    this.#patienceMs = patienceMs;
  }

  get full(): boolean {
    return this.#load >= this.limit;
  }

  sent(bytes: number): void {
    this.#load += unitsOf(bytes);
  }

  /** The host has let go of a tuple that the child still holds. */
  expired(bytes: number): void {
    this.#expiredLoad += unitsOf(bytes);
    this.#expiredCount++;
  }

  /** Without `bytes`, the tuple is an expired one, and counts as their average. */
  settled(id: number, bytes: number | undefined): void {
    this.#load = Math.max(0, this.#load - (bytes === undefined ? this.#takeExpired() : unitsOf(bytes)));
    this.#stalledMs = 0;
    this.everSettled = true;
    if (id > this.#raisedAfterId) return;
    this.#raisedAfterId = 0;
    this.#patienceMs *= 2;
  }

  /** Counts time in which the child had nothing left to read. Returns whether the limit was raised. */
  waited(ms: number, lastId: number): boolean {
    this.#stalledMs = this.full ? this.#stalledMs + ms : 0;
    if (this.#stalledMs < this.#patienceMs) return false;
    this.limit *= this.everSettled ? 2 : 4;
    this.#raisedAfterId = lastId;
    this.#stalledMs = 0;
    return true;
  }

  #takeExpired(): number {
    if (this.#expiredCount === 0) return 0;
    const units = Math.round(this.#expiredLoad / this.#expiredCount--);
    this.#expiredLoad -= units;
    return units;
  }
}

function unitsOf(bytes: number): number {
  return 1 + Math.floor(bytes / UNIT_BYTES);
}
