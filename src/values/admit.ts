import {
  type Exact,
  ExactNumber,
  entriesOf,
  narrowInteger,
  OrderedObject,
  survivesJson,
  TooDeepError,
  type Value,
  ValueError,
  type Values,
} from "./value.ts";

const SOURCE = Symbol("shamal.source");

/** The exact form behind an admitted array or object. Without one, `JSON.stringify` is faithful to it. */
export function sourceOf(container: object): Exact | undefined {
  return (container as { [SOURCE]?: Exact })[SOURCE];
}

/**
 * Checks the values of an emit and returns them as components read them. Where that reading loses something
 * (`1.0`, key order), the result remembers its source, so a tuple or an object that is forwarded stays exact.
 */
export function admit(values: readonly unknown[], maxDepth: number): Values {
  if (sourceOf(values) !== undefined) return values as Values;
  return (needsSource(values, maxDepth + 1) ? toPlain(values as Exact) : values) as Values;
}

/** Whether `JSON.stringify` is faithful to a value that has been admitted. */
export function isPlainJson(value: Exact): boolean {
  return !needsSource(value, Number.POSITIVE_INFINITY);
}

/** An exact value as components read it. Containers are frozen, since a change would not reach their source. */
export function toPlain(exact: Exact): Value {
  if (typeof exact === "bigint") return narrowInteger(exact);
  if (typeof exact !== "object" || exact === null || exact instanceof Uint8Array) return exact;
  if (exact instanceof ExactNumber) return Number(exact.text);
  if (sourceOf(exact) !== undefined) return exact as Value;
  const plain = Array.isArray(exact)
    ? exact.map(toPlain)
    : Object.fromEntries(entriesOf(exact).map(([key, value]) => [key, toPlain(value)]));
  return Object.freeze(Object.defineProperty(plain, SOURCE, { value: exact }));
}

/** What `weigh` gives for values that `admit` would pass as they are, in one quick pass; 0 if any needs a closer look. */
export function weighScalars(values: readonly unknown[]): number {
  let bytes = 16;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (typeof value === "string") bytes += 16 + value.length;
    else if (typeof value === "number" ? survivesJson(value) : typeof value === "boolean" || value === null) bytes += 8;
    else return 0;
  }
  return bytes;
}

/** Roughly the bytes that a value keeps alive, for the limits on queues. */
export function weigh(value: Value): number {
  if (typeof value === "string") return 16 + value.length;
  if (typeof value !== "object" || value === null) return 8;
  let bytes = 16;
  if (Array.isArray(value)) for (let index = 0; index < value.length; index++) bytes += weigh(value[index]);
  else if (value instanceof Uint8Array) bytes += value.length;
  else for (const key in value) bytes += key.length + weigh((value as Record<string, Value>)[key] as Value);
  return bytes;
}

class UnfitValue extends ValueError {
  readonly #what: string;
  #path = "";

  constructor(what: string) {
    super();
    this.#what = what;
  }

  within(step: string): this {
    this.#path = step + this.#path;
    this.message =
      `values${this.#path} is ${this.#what}, which a tuple cannot hold. ` +
      "Use null, a boolean, number, bigint, string or Uint8Array, or arrays and plain objects of those";
    return this;
  }
}

function needsSource(value: unknown, depthLeft: number): boolean {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return false;
  if (typeof value === "number") return !survivesJson(value);
  if (typeof value === "bigint") return true;
  if (typeof value !== "object") throw new UnfitValue(value === undefined ? "undefined" : `a ${typeof value}`);
  return Array.isArray(value) ? arrayNeedsSource(value, depthLeft) : objectNeedsSource(value, depthLeft);
}

function arrayNeedsSource(array: readonly unknown[], depthLeft: number): boolean {
  if (depthLeft === 0) throw new TooDeepError();
  let needed = sourceOf(array) !== undefined;
  let index = 0;
  try {
    for (; index < array.length; index++) if (needsSource(array[index], depthLeft - 1)) needed = true;
  } catch (error) {
    throw error instanceof UnfitValue ? error.within(`[${index}]`) : error;
  }
  return needed;
}

function objectNeedsSource(object: object, depthLeft: number): boolean {
  if (object instanceof ExactNumber || object instanceof Uint8Array) return true;
  if (depthLeft === 0) throw new TooDeepError();
  const ordered = object instanceof OrderedObject;
  const prototype = Object.getPrototypeOf(object);
  if (!ordered && prototype !== Object.prototype && prototype !== null) {
    throw new UnfitValue(`an instance of ${object.constructor?.name || "a class"}`);
  }
  let needed = ordered || sourceOf(object) !== undefined;
  const members = (ordered ? Object.fromEntries(object.entries) : object) as Record<string, unknown>;
  // Unlike `Object.entries`, this allocates nothing.
  for (const key in members) {
    try {
      if (needsSource(members[key], depthLeft - 1)) needed = true;
    } catch (error) {
      throw error instanceof UnfitValue ? error.within(`.${key}`) : error;
    }
  }
  return needed;
}
