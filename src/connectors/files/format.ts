import { describe } from "../../topology/describe.ts";
import { type Exact, ExactNumber, entriesOf, ValueError } from "../../values/value.ts";
import { decodeJson } from "../shared/decode.ts";
import type { Continuation } from "./cutter.ts";
import type { ReadOptions } from "./format-options.ts";

/** Reads the records of one file, in order. */
export interface Format {
  readonly continues?: Continuation;
  /** What must be remembered to resume in the middle of the file. */
  readonly header?: readonly string[] | undefined;
  /** Undefined if the record holds no data. It throws at a bad record, and a `BadFile` if all the rest would be bad too. */
  decode(text: string): Exact[] | undefined;
}

/** Its message is the rest of a sentence about the file. */
export class BadFile extends Error {}

/** The first line of JSON that is printed over many. */
const OPENS_DOCUMENT = /^[[{]\s*$/;
const TO_LINES = "convert the file with jq -c, and '.[]' if it is one list";

const isBlank = (text: string) => text.trim() === "";

export function textFormat({ keepBlank }: ReadOptions): Format {
  return { decode: (text) => (!keepBlank && isBlank(text) ? undefined : [text]) };
}

export function jsonFormat({ fields }: ReadOptions, maxDepth: number): Format {
  return {
    decode(text) {
      if (isBlank(text)) return undefined;
      if (OPENS_DOCUMENT.test(text)) {
        throw new ValueError(`it is not JSON by itself. Each record must be on one line: ${TO_LINES}`);
      }
      const value = decodeJson(text, maxDepth);
      return fields ? pick(value, fields) : [value];
    },
  };
}

function pick(value: Exact, fields: readonly string[]): Exact[] {
  if (typeof value !== "object" || value === null || Array.isArray(value) || value instanceof ExactNumber) {
    const fix = Array.isArray(value) ? ". If it is a list of records, convert the file with jq -c '.[]'" : "";
    throw new ValueError(`it is not a JSON object, which "fields" needs${fix}`);
  }
  const members = new Map(entriesOf(value));
  if (!fields.some((field) => members.has(field))) throw new ValueError(`it has none of the keys ${describe(fields)}`);
  return fields.map((field) => members.get(field) ?? null);
}
