import type { LineFormat } from "../../topology/spec.ts";
import { sourceOf } from "../../values/admit.ts";
import { encodeJson, shorten } from "../../values/json-encode.ts";
import { parseJsonExactly } from "../../values/json-parse.ts";
import {
  type Exact,
  ExactNumber,
  entriesOf,
  HIGHEST_MAX_DEPTH,
  OrderedObject,
  ValueError,
  type Values,
} from "../../values/value.ts";

/** A tuple as one line, without its line end. Throws a `ValueError` if it would be read back as something else. */
export function lineOf(values: Values, fields: readonly string[], format: LineFormat): string {
  const exact = (sourceOf(values) ?? values) as readonly Exact[];
  if (format === "json") return encodeJson(new OrderedObject(exact.map((value, at) => [fields[at] as string, value])));
  const breaks = exact.length > 1 ? /[\n\t]/ : /\n/;
  const broken = exact.findIndex((value) => typeof value === "string" && breaks.test(value));
  if (broken !== -1) {
    throw new ValueError(
      `its field "${fields[broken]}" holds a line break or a tab, which text lines cannot. Use "lines: json"`,
    );
  }
  return exact.map((value) => (typeof value === "string" ? value : encodeJson(value))).join("\t");
}

/** The values on a line, or undefined for a blank line of JSON. Throws a `ValueError` if they do not fit the fields. */
export function valuesOf(line: string, fields: readonly string[], format: LineFormat): readonly Exact[] | undefined {
  if (format === "text") return columnsOf(line, fields);
  if (line.trim() === "") return undefined;
  const value = parseJsonLine(line);
  const isMap = typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
  const named = new Map(isMap ? entriesOf(value) : []);
  if (isMap && fields.every((field) => named.has(field))) return fields.map((field) => named.get(field) as Exact);
  if (fields.length === 1) return [value];
  if (Array.isArray(value) && value.length === fields.length) return value;
  throw new ValueError(
    `${quote(line)} is neither an object with the fields [${fields.join(", ")}] nor a list of as many values`,
  );
}

/** One JSON value, exactly. Throws a `ValueError` for anything else. */
export function parseJsonLine(line: string): Exact {
  try {
    // The exact parser is lenient, and would take any word for a string. NaN is the one extension that is wanted.
    JSON.parse(line.replace(/NaN|-?Infinity/g, "[]"));
  } catch {
    throw new ValueError(`${quote(line)} is not JSON. Each line must be one whole value, as jq -c writes`);
  }
  return parseJsonExactly(line, HIGHEST_MAX_DEPTH);
}

function columnsOf(line: string, fields: readonly string[]): string[] {
  if (fields.length === 1) return [line];
  const columns = line.split("\t");
  if (columns.length < fields.length) {
    throw new ValueError(`${quote(line)} has too few tabs for the fields [${fields.join(", ")}]`);
  }
  return [...columns.slice(0, fields.length - 1), columns.slice(fields.length - 1).join("\t")];
}

function quote(line: string): string {
  return `the line ${JSON.stringify(shorten(line, 200))}`;
}
