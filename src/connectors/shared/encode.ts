// From tuples to what a sink writes.
import { Buffer } from "node:buffer";
import { StartError } from "../../engine/errors.ts";
import type { AnyTuple } from "../../topology/component.ts";
import { suggest } from "../../topology/suggest.ts";
import { isPlainJson, sourceOf } from "../../values/admit.ts";
import { encodeJson } from "../../values/json-encode.ts";
import { type Exact, survivesJson } from "../../values/value.ts";

const base64 = (bytes: Uint8Array) => `{"base64":"${Buffer.from(bytes).toString("base64")}"}`;

/** Exact JSON, with bytes as `{"base64": "..."}`. */
export function jsonOf(value: Exact): string {
  if (typeof value === "number" && survivesJson(value)) return `${value}`;
  return isPlainJson(value) ? JSON.stringify(value) : encodeJson(value, base64);
}

/** Text as it is, and anything else as JSON. */
export function textOf(value: Exact): string {
  return typeof value === "string" ? value : jsonOf(value);
}

/** Text and bytes as they are, and anything else as JSON. */
export function payloadOf(value: Exact): string | Buffer {
  return value instanceof Uint8Array ? Buffer.from(value.buffer, value.byteOffset, value.length) : textOf(value);
}

/** A tuple's values as its sender wrote them. */
export function exactValues({ values }: AnyTuple): readonly Exact[] {
  return (sourceOf(values) ?? values) as readonly Exact[];
}

/** It stops the run: a stream's fields are fixed, so all of its tuples would fare the same. */
export class MissingField extends StartError {}

export function exactField(tuple: AnyTuple, field: string, fix = ""): Exact {
  const index = tuple.fields.indexOf(field);
  if (index === -1) throw new MissingField(`its input has no field "${field}". ${suggest(field, tuple.fields)}${fix}`);
  return exactValues(tuple)[index] as Exact;
}

/** What goes before each value. All tuples of a stream share their list of fields. */
const LABELS = new WeakMap<readonly string[], readonly string[]>();

/** These fields of a tuple, as a JSON object. */
export function jsonObjectOf(tuple: AnyTuple, fields = tuple.fields): string {
  let labels = LABELS.get(fields);
  if (!labels) {
    labels = fields.map((field, index) => `${index === 0 ? "" : ","}${JSON.stringify(field)}:`);
    LABELS.set(fields, labels);
  }
  let json = "{";
  for (let index = 0; index < fields.length; index++)
    json += labels[index] + jsonOf(exactField(tuple, fields[index] as string));
  return `${json}}`;
}

/** Tuples as a JSON list of objects. One call of `JSON.stringify` is much faster than one for each value. */
export function jsonListOf(tuples: readonly AnyTuple[]): string {
  const objects: object[] = [];
  let checked: readonly string[] | undefined;
  for (const { fields, values } of tuples) {
    if (!isPlainJson(values as Exact) || (fields !== checked && !fields.every(isOrdinaryKey)))
      return `[${tuples.map((tuple) => jsonObjectOf(tuple)).join(",")}]`;
    checked = fields;
    const object: Record<string, unknown> = {};
    for (let index = 0; index < fields.length; index++) object[fields[index] as string] = values[index];
    objects.push(object);
  }
  return JSON.stringify(objects);
}

/** An object puts keys like "1" first, and does not take `__proto__` by assignment. */
function isOrdinaryKey(key: string): boolean {
  return !/^(\d+|__proto__)$/.test(key);
}
