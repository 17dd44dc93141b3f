import { preview, shorten } from "../values/json-encode.ts";
import { type Exact, ExactNumber, entriesOf, OrderedObject } from "../values/value.ts";

const MAX_LENGTH = 100;
const MAX_DEPTH = 100;

/** Shows whatever a user passed, for a message. It never throws, so plain JavaScript may pass anything. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(shorten(value, MAX_LENGTH));
  const foreign = foreignPart(value);
  if (!foreign) return preview(value as Exact, MAX_LENGTH);
  if (foreign.path === "") return foreign.what;
  return Array.isArray(value) ? "a list" : "an object";
}

export interface ForeignPart {
  /** The way to it, such as `.servers[2]`. */
  readonly path: string;
  readonly what: string;
}

/** The first part of a value that JSON cannot carry. */
export function foreignPart(value: unknown, path = "", depth = 0): ForeignPart | undefined {
  if (value === undefined) return { path, what: "undefined" };
  if (typeof value === "function" || typeof value === "symbol") return { path, what: `a ${typeof value}` };
  if (typeof value !== "object" || value === null || value instanceof ExactNumber) return undefined;
  if (value instanceof Uint8Array) return { path, what: "bytes" };
  if (depth === MAX_DEPTH) return { path: "", what: `circular, or nested over ${MAX_DEPTH} deep` };
  if (!Array.isArray(value) && !isPlainObject(value) && !(value instanceof OrderedObject)) {
    return { path, what: `an instance of ${value.constructor?.name || "a class"}` };
  }
  for (const [key, item] of Array.isArray(value) ? value.entries() : entriesOf(value)) {
    const found = foreignPart(item, typeof key === "number" ? `${path}[${key}]` : `${path}.${key}`, depth + 1);
    if (found) return found;
  }
  return undefined;
}

export function isPlainObject(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** How messages name a component: `bolt "count"`. */
export function nameOf({ role, id }: { readonly role: string; readonly id: unknown }): string {
  return `${role} ${describe(id)}`;
}
