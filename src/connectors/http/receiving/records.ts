// From a body to its records.
import type { Buffer } from "node:buffer";
import type { Exact } from "../../../values/value.ts";
import { type Decoder, decoderFor, decodeText } from "../../shared/decode.ts";
import type { SpoutOptions } from "./options.ts";
import { Refusal } from "./reply.ts";
import { transcoded } from "./unpack.ts";

const [TAB, LF, CR, SPACE, OPEN_BRACKET, OPEN_BRACE] = [0x09, 0x0a, 0x0d, 0x20, 0x5b, 0x7b];
const JSON_LINES_TYPE = /^[^;]*(ndjson|jsonl|json-lines)/;
const BEGINS_AS_JSON = /^\s*(\{|\[\s*[{"])/;
const JSON_TYPE = /^[^;]*json/;

/** `number` counts the lines of a body, or the items of its list, from 1. */
export type BodyRecord = { readonly number: number } & (
  | { readonly value: Exact }
  | { readonly bytes: Buffer; readonly error: unknown }
);

/** Lines are decoded as they are asked for, so a request that waits takes no more memory than its body. */
export type Splitter = (body: Buffer, contentType: string) => Iterable<BodyRecord>;

export function splitterFor({ format, split }: SpoutOptions, maxDepth: number): Splitter {
  const [json, bytes] = [decoderFor("json", maxDepth), decoderFor("bytes", maxDepth)];
  const asText = (body: Buffer) => (split ? linesOf(body, decodeText) : [recordOf(body, decodeText)]);
  return (given, type) => {
    if (given.length === 0) return [];
    if (format === "bytes") return [recordOf(given, bytes)];
    if (type.startsWith("multipart/"))
      throw new Refusal(415, "it takes no forms. Send the data as the body, as curl --data-binary @FILE does");
    const body = transcoded(given, type);
    const isJson = format === "json" || JSON_TYPE.test(type);
    // curl and urllib call everything a form, so for such a type the body has to speak for itself.
    const first = body.find((byte) => byte > SPACE);
    const mayBeJson = isJson || (!type.startsWith("text/") && (first === OPEN_BRACE || first === OPEN_BRACKET));
    if (format === "text" || !mayBeJson) return asText(body);
    if (split && JSON_LINES_TYPE.test(type)) return linesOf(body, json);
    const whole = recordOf(body, json);
    if ("value" in whole) return split && Array.isArray(whole.value) ? itemsOf(whole.value) : [whole];
    // A torn document is not cut into lines, some of which would be JSON by chance.
    const [firstLine] = linesOf(body, json);
    if (split && firstLine && "value" in firstLine) return linesOf(body, json);
    // Many a log's lines begin with a bracket.
    return isJson || BEGINS_AS_JSON.test(body.toString("latin1", 0, 256)) ? [whole] : asText(body);
  };
}

function recordOf(bytes: Buffer, decode: Decoder, number = 1): BodyRecord {
  try {
    return { number, value: decode(bytes) };
  } catch (error) {
    return { number, bytes, error };
  }
}

function* itemsOf(list: readonly Exact[]): Iterable<BodyRecord> {
  let number = 0;
  for (const value of list) yield { number: ++number, value };
}

/** Empty lines are passed over, and in JSON blank ones. */
function* linesOf(body: Buffer, decode: Decoder): Iterable<BodyRecord> {
  for (let [start, number] = [0, 1]; start < body.length; number++) {
    const found = body.indexOf(LF, start);
    const next = found === -1 ? body.length : found;
    const end = body[next - 1] === CR ? next - 1 : next;
    const line = body.subarray(start, end);
    const isEmpty = decode === decodeText ? line.length === 0 : line.every((byte) => byte === SPACE || byte === TAB);
    if (!isEmpty) yield recordOf(line, decode, number);
    start = next + 1;
  }
}
