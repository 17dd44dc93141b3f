import { Agenda } from "./agenda.ts";
import { type Fired, type Keyed, type Rules, Series, type Slice } from "./series.ts";

/** Windows in time, for any number of keys. It has no clock and does no I/O: the caller keeps the watermark. */
export class TimeWindows<Key extends Keyed, Held, Item> {
  readonly #rules: Rules<Key, Held, Item>;
  readonly #series = new Map<string, Series<Key, Held, Item>>();
  readonly #agenda = new Agenda<Series<Key, Held, Item>>();

  constructor(rules: Rules<Key, Held, Item>) {
    this.#rules = rules;
  }

  /** Nothing fires before the watermark reaches this. Infinite when no window is open. */
  get due(): number {
    return this.#agenda.first;
  }

  isLate(timeMs: number, watermark: number): boolean {
    return this.#rules.shape.lateFrom(timeMs) <= watermark;
  }

  /** The item must not be late. */
  add(key: Key, timeMs: number, item: Item): void {
    let series = this.#series.get(key.id);
    if (series === undefined) {
      series = new Series(key, this.#rules);
      this.#series.set(key.id, series);
    }
    const end = series.add(timeMs, item);
    if (end < series.due) this.#schedule(series, end);
  }

  /** Takes back a key's stored slices. Its windows that end at or before `firedThrough` have fired. */
  restore(key: Key, slices: Slice<Held>[], firedThrough: number): void {
    const series = new Series(key, this.#rules, slices);
    series.skipThrough(firedThrough);
    this.#series.set(key.id, series);
    this.#review(series);
  }

  /** Fires up to `limit` of the windows that end first, if the watermark has reached them. Call it until there are none. */
  fire(watermark: number, limit = Number.POSITIVE_INFINITY): Fired<Key, Held>[] {
    const fired: Fired<Key, Held>[] = [];
    while (fired.length === 0 && this.due <= watermark && this.due !== Number.POSITIVE_INFINITY) {
      const { due } = this;
      for (const series of this.#agenda.takeFirst(limit)) {
        if (series.due !== due) continue;
        const { next } = series;
        if (next.end === due) fired.push(series.fire(next));
        this.#review(series);
      }
    }
    return fired;
  }

  #review(series: Series<Key, Held, Item>): void {
    series.due = Number.POSITIVE_INFINITY;
    if (series.slices.length > 0) this.#schedule(series, series.next.end);
    else this.#series.delete(series.key.id);
  }

  #schedule(series: Series<Key, Held, Item>, due: number): void {
    series.due = due;
    this.#agenda.add(due, series);
  }
}
