import type { Scalar } from "yaml";
import { floatText } from "../../values/json-encode.ts";
import { parseNumber } from "../../values/json-parse.ts";
import { type Exact, narrowInteger } from "../../values/value.ts";

const JSON_FLOAT = /^-?(0|[1-9]\d*)(?=[.eE])(\.\d+)?([eE][-+]?\d+)?$/;

/** A scalar's value, typed as Storm's YAML library types it, with a number's spelling kept wherever JSON allows. */
export function scalarValue({ value, source = "" }: Scalar): Exact {
  if (typeof value === "bigint") return narrowInteger(value);
  if (typeof value === "number") return floatValue(value, source);
  // YAML 1.1 makes booleans of `y` and `n`; Storm's library does not.
  if (typeof value === "boolean") return source.length === 1 ? source : value;
  if (value === null || typeof value === "string" || value instanceof Uint8Array) return value;
  // A date, which JSON has no type for.
  return source;
}

function floatValue(value: number, source: string): Exact {
  // The float pattern of YAML 1.1 also catches text such as `.` and `e5`.
  if (Number.isNaN(value)) return /^\.nan$/i.test(source) ? value : source;
  if (JSON_FLOAT.test(source)) return parseNumber(source);
  return Number.isFinite(value) ? parseNumber(floatText(value)) : value;
}
