// Between a tuple's values and PostgreSQL's text form of each type. A type is given by its oid.
import { Buffer } from "node:buffer";
import type { AnyTuple } from "../../topology/component.ts";
import { sourceOf } from "../../values/admit.ts";
import { preview } from "../../values/json-encode.ts";
import { parseNumber } from "../../values/json-parse.ts";
import { type Exact, ExactNumber, ValueError } from "../../values/value.ts";
import { decodeJson } from "../shared/decode.ts";
import { exactField, jsonOf, payloadOf, textOf } from "../shared/encode.ts";
import type { Row } from "./exchange.ts";

const [BOOLEAN, BYTEA] = [16, 17];
/** json, jsonb */
const JSONS = [114, 3802];
/** bigint, smallint, integer, oid */
const INTEGERS = [20, 21, 23, 26];
/** Those, real, double precision, numeric */
const NUMBERS = [...INTEGERS, 700, 701, 1700];
/** date, timestamp, timestamptz; time, timetz */
const [DATES, TIMES] = [
  [1082, 1114, 1184],
  [1083, 1266],
];

/** A domain is given as the type that it rests on. */
export interface Type {
  readonly oid: number;
  /** If it is an array. */
  readonly element?: Type | undefined;
}

export type Writer = (value: Exact) => string | null;

export function rowOf(tuple: AnyTuple, fields: readonly string[], writers: readonly Writer[], fix = ""): Row {
  return writers.map((write, index) => write(exactField(tuple, fields[index] as string, fix)));
}

export function writerFor(type: Type): Writer {
  const write = presentWriterFor(type);
  return (value) => (value === null ? null : write(value));
}

function presentWriterFor({ oid, element }: Type): (value: Exact) => string {
  if (element) {
    const write = writerFor(element);
    const itemsOf = (list: readonly Exact[]) => (sourceOf(list) ?? list) as readonly Exact[];
    const spell = (item: Exact): string =>
      Array.isArray(item) ? `{${itemsOf(item).map(spell).join(",")}}` : arrayItem(write(item));
    return (value) => (Array.isArray(value) ? spell(value) : checkedText(value));
  }
  if (JSONS.includes(oid)) return jsonOf;
  if (oid === BYTEA) return (value) => `\\x${Buffer.from(payloadOf(value)).toString("hex")}`;
  // A script's arithmetic often gives a whole number as a float.
  if (INTEGERS.includes(oid))
    return (value) => (value instanceof ExactNumber ? value.text.replace(/\.0+$/, "") : checkedText(value));
  if (!DATES.includes(oid) && !TIMES.includes(oid)) return checkedText;
  const from = TIMES.includes(oid) ? "1970-01-01T".length : 0;
  return (value) => {
    const ms = value instanceof ExactNumber ? Number(value.text) : value;
    return (typeof ms === "number" ? new Date(ms).toJSON()?.slice(from) : null) ?? checkedText(value);
  };
}

function checkedText(value: Exact): string {
  if (typeof value === "number" && !Object.is(value, -0)) return String(value);
  const text = textOf(value);
  if (!text.includes("\0") && text.isWellFormed()) return text;
  throw new ValueError(`${preview(text)} holds NUL or half a surrogate pair, which PostgreSQL's text cannot`);
}

const NEEDS_ESCAPE = /["\\]/;

function arrayItem(text: string | null): string {
  if (text === null) return "NULL";
  return `"${NEEDS_ESCAPE.test(text) ? text.replace(/["\\]/g, "\\$&") : text}"`;
}

/** Rows as one array for each column, for `unnest`. So the limit of 65,535 parameters does not bound a batch. */
export function columnArrays(rows: readonly Row[], width: number): string[] {
  return Array.from({ length: width }, (_, index) => `{${rows.map((row) => arrayItem(row[index] ?? null)).join(",")}}`);
}

export function readerFor(oid: number, maxDepth: number): (text: string) => Exact {
  if (oid === BOOLEAN) return (text) => text === "t";
  if (oid === BYTEA) return (text) => new Uint8Array(Buffer.from(text.slice(2), "hex"));
  if (JSONS.includes(oid)) return (text) => decodeJson(text, maxDepth);
  if (NUMBERS.includes(oid)) return (text) => (/^-?\d/.test(text) ? parseNumber(text) : Number(text));
  return (text) => text;
}
