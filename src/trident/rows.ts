// Rows are arrays, and users' functions see objects. This converts between them, and keeps moved values exact.
import { EmitError, plural } from "../engine/errors.ts";
import type { Fields } from "../topology/component.ts";
import { describe } from "../topology/describe.ts";
import { suggest } from "../topology/suggest.ts";
import { admit, sourceOf, weighScalars } from "../values/admit.ts";
import { type Exact, HIGHEST_MAX_DEPTH, type Value, type Values } from "../values/value.ts";

/** The topology's own limit is applied when rows leave their task. */
const MAX_DEPTH = HIGHEST_MAX_DEPTH;

export function admitRow(values: readonly unknown[]): Values {
  return weighScalars(values) > 0 ? (values as Values) : admit(values, MAX_DEPTH);
}

function exactOf(row: Values): readonly Exact[] {
  return (sourceOf(row) ?? row) as readonly Exact[];
}

export function concatRows(left: Values, right: Values): Values {
  if (sourceOf(left) !== undefined || sourceOf(right) !== undefined) {
    return admitRow([...exactOf(left), ...exactOf(right)]);
  }
  const row = new Array<Value>(left.length + right.length);
  for (let index = 0; index < left.length; index++) row[index] = left[index] as Value;
  for (let index = 0; index < right.length; index++) row[left.length + index] = right[index] as Value;
  return row;
}

/** The values at `indexes`, as components read them. */
export function valuesAt(row: Values, indexes: readonly number[]): Values {
  const picked = new Array<Value>(indexes.length);
  for (let at = 0; at < indexes.length; at++) picked[at] = row[indexes[at] as number] as Value;
  return picked;
}

/** The same as a row, which stays exact. */
export function pickRow(row: Values, indexes: readonly number[]): Values {
  const source = sourceOf(row);
  return source === undefined ? valuesAt(row, indexes) : admitRow(valuesAt(source as Values, indexes));
}

export function nulls(count: number): Values {
  return new Array(count).fill(null);
}

/** Compiled for its fields: a loop shared by all streams would make each property access a slow one. */
export function objectReader(fields: readonly string[]): (row: Values) => Fields {
  // Only a computed key makes `__proto__` an ordinary property.
  const keyOf = (field: string) => (field === "__proto__" ? '["__proto__"]' : JSON.stringify(String(field)));
  const members = fields.map((field, index) => `${keyOf(field)}: row[${index}]`);
  return new Function("row", `return { ${members.join(", ")} }`) as (row: Values) => Fields;
}

/** Turns what a user's function emits, an object or an array, into a row. */
export function rowWriter(fields: readonly string[]): (emitted: unknown) => Values {
  const items = fields.map((field) => `object[${JSON.stringify(String(field))}]`);
  const read = new Function("object", `return [${items.join(", ")}]`) as (object: object) => unknown[];
  return (emitted) => {
    if (Array.isArray(emitted)) return checkedRow(sourceOf(emitted) === undefined ? emitted.slice() : emitted, fields);
    if (typeof emitted !== "object" || emitted === null) {
      throw new EmitError(`a row is an object with the fields [${fields.join(", ")}], not ${describe(emitted)}`);
    }
    const values = read(emitted);
    if (weighScalars(values) > 0) return values as Values;
    const missing = fields[values.indexOf(undefined)];
    if (missing === undefined) return admit(values, MAX_DEPTH);
    throw new EmitError(`emitted a row with no value for "${missing}". ${suggest(undefined, Object.keys(emitted))}`);
  };
}

export function checkedRow(values: readonly unknown[], fields: readonly string[]): Values {
  if (Array.isArray(values) && values.length === fields.length) return admitRow(values);
  const wanted = `${plural(fields.length, "value")}, for [${fields.join(", ")}]`;
  throw new EmitError(`emitted ${describe(values)}, but a row here is a list of ${wanted}`);
}

/** Gives what a `Map` tells keys apart by. As for routing, numbers count by value, and key order is ignored. */
export function keyReader(indexes: readonly number[]): (row: Values) => unknown {
  if (indexes.length === 0) return () => 0;
  if (indexes.length > 1) return (row) => canonicalText(valuesAt(row, indexes));
  const index = indexes[0] as number;
  return (row) => {
    const value = row[index] as Value;
    const isItsOwnKey = typeof value === "string" ? value.charCodeAt(0) !== 0 : Number.isSafeInteger(value);
    return isItsOwnKey ? value : `\0${canonicalText(value)}`;
  };
}

function canonicalText(value: Value): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number" && Number.isInteger(value)) return String(BigInt(value));
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Uint8Array) return `<${value}>`;
  if (Array.isArray(value)) return `[${value.map(canonicalText)}]`;
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${canonicalText(item)}`);
  return `{${members.sort()}}`;
}
