/** What a tuple may hold. Values are read-only once emitted. */
export type Value =
  null | boolean | number | bigint | string | Uint8Array | readonly Value[] | { readonly [key: string]: Value };

/** A tuple's values, in the order of its stream's fields. */
export type Values = readonly Value[];

/** A number whose spelling JavaScript would alter, such as `1.0` or `1e21`. */
export class ExactNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** An object with integer-like keys, which JavaScript would move to the front. */
export class OrderedObject {
  readonly entries: readonly Entry[];

  constructor(entries: readonly Entry[]) {
    this.entries = entries;
  }
}

/** A value as a child wrote it. Decoders produce these and encoders accept them; components never see one. */
export type Exact = Value | ExactNumber | OrderedObject | readonly Exact[] | { readonly [key: string]: Exact };

export type Entry = readonly [key: string, value: Exact];

/** A value that a tuple, or the encoding of its receiver, cannot hold. */
export class ValueError extends Error {
  override name = "ValueError";
}

export const DEFAULT_MAX_DEPTH = 256;
/** The most that `shamal.value.max.depth` can allow: for values whose own limit is applied elsewhere. */
export const HIGHEST_MAX_DEPTH = 1000;

export class TooDeepError extends ValueError {
  constructor() {
    super("a value is nested deeper than shamal.value.max.depth allows, or contains itself");
  }
}

export function objectFromEntries(entries: readonly Entry[]): Exact {
  return entries.length > 1 && entries.some(([key]) => /^\d+$/.test(key))
    ? new OrderedObject(entries)
    : Object.fromEntries(entries);
}

export function entriesOf(object: object): readonly Entry[] {
  return object instanceof OrderedObject ? object.entries : Object.entries(object);
}

/** Whether `JSON.stringify` writes this number so that every language reads the same value back. */
export function survivesJson(number: number): boolean {
  return Number.isInteger(number) ? Number.isSafeInteger(number) && !Object.is(number, -0) : Number.isFinite(number);
}

/** An integer as components read it: a `number` where that is exact. */
export function narrowInteger(integer: bigint): number | bigint {
  const number = Number(integer);
  return Number.isSafeInteger(number) ? number : integer;
}
