const INITIAL_CAPACITY = 16;

/** First in, first out, on a ring. `Array.shift` copies long arrays. */
export class Queue<T> {
  size = 0;
  #ring: (T | undefined)[] = new Array(INITIAL_CAPACITY).fill(undefined);
  #head = 0;

  push(item: T): void {
    if (this.size === this.#ring.length) this.#grow();
    this.#ring[(this.#head + this.size++) & (this.#ring.length - 1)] = item;
  }

  peek(): T | undefined {
    return this.#ring[this.#head];
  }

  shift(): T | undefined {
    if (this.size === 0) return undefined;
    const item = this.#ring[this.#head];
    this.#ring[this.#head] = undefined;
    this.#head = (this.#head + 1) & (this.#ring.length - 1);
    this.size--;
    return item;
  }

  forEach(visit: (item: T) => void): void {
    const ring = this.#ring;
    for (let index = 0; index < this.size; index++) visit(ring[(this.#head + index) & (ring.length - 1)] as T);
  }

  #grow(): void {
    const ring = this.#ring;
    this.#ring = ring.slice(this.#head).concat(ring.slice(0, this.#head), new Array(ring.length).fill(undefined));
    this.#head = 0;
  }
}
