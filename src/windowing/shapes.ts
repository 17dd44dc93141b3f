// Where windows begin and end. A position is a time in milliseconds, or a tuple's number among those of its key.

/** From `start` up to, but not including, `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Lists of slices are in order of start. */
export interface Shape {
  /** The slice of an item: items whose slices overlap are in all the same windows. */
  sliceAt(position: number): Span;
  /** Once the watermark has reached this, an item at `position` is late. */
  lateFrom(position: number): number;
  /** The first window that ends after `firedThrough` and holds one of `slices`, none of which is spent. */
  next(slices: readonly Span[], firedThrough: number): Span;
  /** How many slices, from the first, are in no window that ends after `firedThrough`. */
  spent(slices: readonly Span[], firedThrough: number): number;
}

/** Windows that end on multiples of `slide`. They tumble if it equals `length`, which it must not exceed. */
export function sliding(length: number, slide: number): Shape {
  const endAfter = (position: number) => (Math.floor(position / slide) + 1) * slide;
  return {
    lateFrom: endAfter,
    sliceAt(position) {
      // One window ends with each slide and one starts in it, so two slices a slide are enough.
      const end = endAfter(position);
      const cut = end - (length % slide || slide);
      return position < cut ? { start: end - slide, end: cut } : { start: cut, end };
    },
    next(slices, firedThrough) {
      const end = endAfter(Math.max((slices[0] as Span).start, firedThrough));
      return { start: end - length, end };
    },
    spent: (slices, firedThrough) => countBefore(slices, endAfter(firedThrough) - length),
  };
}

/** Runs of items that are less than `gap` apart. A session ends `gap` after its last item. */
export function sessions(gap: number): Shape {
  function sessionFrom(slices: readonly Span[], index: number): Span {
    let { start, end } = slices[index] as Span;
    for (let at = index + 1; at < slices.length && (slices[at] as Span).start < end; at++) {
      end = Math.max(end, (slices[at] as Span).end);
    }
    return { start, end };
  }
  return {
    // Behind the watermark, it might have belonged to a session that has fired.
    lateFrom: (position) => position + 1,
    sliceAt: (position) => ({ start: position, end: position + gap }),
    next: (slices) => sessionFrom(slices, 0),
    spent(slices, firedThrough) {
      let count = 0;
      while (count < slices.length) {
        const { end } = sessionFrom(slices, count);
        if (end > firedThrough) break;
        count = countBefore(slices, end);
      }
      return count;
    },
  };
}

/** How many slices start before `position`. */
export function countBefore(slices: readonly Span[], position: number): number {
  let low = 0;
  let high = slices.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((slices[middle] as Span).start < position) low = middle + 1;
    else high = middle;
  }
  return low;
}
