// One key's open windows. An item is folded into a single slice, however many windows it is in.
import { countBefore, type Shape, type Span } from "./shapes.ts";

export interface Fold<Held, Item> {
  create(): Held;
  /** May change `held` in place. */
  add(held: Held, item: Item): Held;
  /** After this many items a slice is followed by another, so that storing a change never rewrites much. */
  readonly maxSize?: number;
}

export interface Slice<Held> {
  start: number;
  end: number;
  /** How many items went into it. */
  size: number;
  held: Held;
  /** For the watcher: where it has stored this. */
  row?: string | undefined;
}

/** Equal keys have equal `id`s. */
export interface Keyed {
  readonly id: string;
}

export interface Fired<Key, Held> extends Span {
  readonly key: Key;
  /** What its slices hold, in order. Later windows share these: read them at once, and change none. */
  readonly parts: readonly Held[];
}

/** Hears of every change, in order to store it. */
export interface SliceWatcher<Key, Held> {
  /** One more item has gone into it. */
  changed(key: Key, slice: Slice<Held>): void;
  dropped(key: Key, slice: Slice<Held>): void;
}

export interface Rules<Key, Held, Item> {
  readonly shape: Shape;
  readonly fold: Fold<Held, Item>;
  readonly watcher?: SliceWatcher<Key, Held> | undefined;
}

export class Series<Key, Held, Item> {
  readonly key: Key;
  slices: Slice<Held>[];
  /** No later than the end of its next window. */
  due = Number.POSITIVE_INFINITY;
  #firedThrough = Number.NEGATIVE_INFINITY;
  readonly #rules: Rules<Key, Held, Item>;

  constructor(key: Key, rules: Rules<Key, Held, Item>, slices: Slice<Held>[] = []) {
    this.key = key;
    this.#rules = rules;
    this.slices = slices.sort((a, b) => a.start - b.start);
  }

  /** It must have a slice. */
  get next(): Span {
    return this.#rules.shape.next(this.slices, this.#firedThrough);
  }

  /** Returns the end of the item's own slice. */
  add(position: number, item: Item): number {
    const { shape, fold, watcher } = this.#rules;
    const { start, end } = shape.sliceAt(position);
    const index = countBefore(this.slices, start + 1);
    let slice = this.#withRoom(index - 1, start, end) ?? this.#withRoom(index, start, end);
    if (slice === undefined) {
      slice = { start, end, size: 0, held: fold.create(), row: undefined };
      // Most keys only ever have one, and a list that grows takes room for many.
      if (this.slices.length === 0) this.slices = [slice];
      else this.slices.splice(index, 0, slice);
    }
    slice.start = Math.min(slice.start, start);
    slice.end = Math.max(slice.end, end);
    slice.size++;
    slice.held = fold.add(slice.held, item);
    watcher?.changed(this.key, slice);
    return end;
  }

  fire({ start, end }: Span): Fired<Key, Held> {
    const parts = this.slices.slice(0, countBefore(this.slices, end)).map(({ held }) => held);
    this.skipThrough(end);
    return { key: this.key, start, end, parts };
  }

  /** Takes the windows that end at or before `end` as fired. */
  skipThrough(end: number): void {
    const { shape, watcher } = this.#rules;
    this.#firedThrough = end;
    for (const slice of this.slices.splice(0, shape.spent(this.slices, end))) watcher?.dropped(this.key, slice);
  }

  #withRoom(index: number, start: number, end: number): Slice<Held> | undefined {
    if (index < 0 || index >= this.slices.length) return undefined;
    const slice = this.slices[index] as Slice<Held>;
    return slice.start < end && start < slice.end && slice.size !== this.#rules.fold.maxSize ? slice : undefined;
  }
}
