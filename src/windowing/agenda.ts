/** Things by the position at which each is due. Many share one, so the heap holds positions only. */
export class Agenda<T> {
  readonly #byPosition = new Map<number, Set<T>>();
  readonly #heap: number[] = [];

  /** Infinite if there is none. */
  get first(): number {
    return this.#at(0);
  }

  add(position: number, thing: T): void {
    const things = this.#byPosition.get(position);
    if (things) {
      things.add(thing);
      return;
    }
    this.#byPosition.set(position, new Set([thing]));
    let index = this.#heap.length;
    for (; index > 0 && this.#at((index - 1) >> 1) > position; index = (index - 1) >> 1) {
      this.#heap[index] = this.#at((index - 1) >> 1);
    }
    this.#heap[index] = position;
  }

  /** Removes what is due at `first`, up to a limit. */
  takeFirst(limit: number): Iterable<T> {
    const things = this.#byPosition.get(this.first) ?? new Set();
    if (things.size > limit) return takeSome(things, limit);
    this.#byPosition.delete(this.first);
    const last = this.#heap.pop();
    if (last === undefined || this.#heap.length === 0) return things;
    let index = 0;
    for (let child = this.#lesserChild(0); this.#at(child) < last; child = this.#lesserChild(index)) {
      this.#heap[index] = this.#at(child);
      index = child;
    }
    this.#heap[index] = last;
    return things;
  }

  #lesserChild(index: number): number {
    return 2 * index + (this.#at(2 * index + 2) < this.#at(2 * index + 1) ? 2 : 1);
  }

  #at(index: number): number {
    return index < this.#heap.length ? (this.#heap[index] as number) : Number.POSITIVE_INFINITY;
  }
}

function takeSome<T>(things: Set<T>, count: number): T[] {
  const taken: T[] = [];
  for (const thing of things) {
    things.delete(thing);
    if (taken.push(thing) === count) break;
  }
  return taken;
}
