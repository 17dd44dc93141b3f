import { type Fired, type Keyed, type Rules, Series, type Slice } from "./series.ts";

/** Windows of so many items, for any number of keys. The shape must be `sliding`. It does no I/O. */
export class CountWindows<Key extends Keyed, Held, Item> {
  readonly #rules: Rules<Key, Held, Item>;
  readonly #series = new Map<string, Series<Key, Held, Item>>();

  constructor(rules: Rules<Key, Held, Item>) {
    this.#rules = rules;
  }

  /** Returns the window that this item completes, if it does. */
  add(key: Key, item: Item): Fired<Key, Held> | undefined {
    let series = this.#series.get(key.id);
    if (series === undefined) {
      series = new Series(key, this.#rules);
      this.#series.set(key.id, series);
    }
    const position = countOf(series.slices);
    series.add(position, item);
    const { next } = series;
    if (next.end > position + 1) return undefined;
    const fired = series.fire(next);
    if (series.slices.length === 0) this.#series.delete(key.id);
    return fired;
  }

  /** Takes back a key's stored slices. */
  restore(key: Key, slices: Slice<Held>[]): void {
    const series = new Series(key, this.#rules, slices);
    series.skipThrough(countOf(series.slices));
    if (series.slices.length > 0) this.#series.set(key.id, series);
  }

  /** Forgets every key, or those chosen. One with items that no window has yet held fires its next window, short. */
  *flush(isChosen: (key: Key) => boolean = () => true): Generator<Fired<Key, Held>> {
    for (const series of this.#series.values()) {
      if (!isChosen(series.key)) continue;
      const { next } = series;
      const hasNews = this.#rules.shape.lateFrom(countOf(series.slices) - 1) === next.end;
      const fired = hasNews && series.fire(next);
      series.skipThrough(Number.POSITIVE_INFINITY);
      this.#series.delete(series.key.id);
      if (fired) yield fired;
    }
  }
}

/** How many items the key has had. */
function countOf(slices: readonly Slice<unknown>[]): number {
  const start = slices.at(-1)?.start ?? 0;
  let count = start;
  for (let index = slices.length - 1; index >= 0 && slices[index]?.start === start; index--) {
    count += (slices[index] as Slice<unknown>).size;
  }
  return count;
}
