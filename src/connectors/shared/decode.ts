// From a record's bytes to a value. Each function throws, with the reason, at a record that it cannot decode.
import { type Buffer, isUtf8 } from "node:buffer";
import { z } from "zod";
import { callback } from "../../topology/options.ts";
import { admit } from "../../values/admit.ts";
import { parseJsonExactly, survivesNativeParse } from "../../values/json-parse.ts";
import { type Exact, type Value, ValueError } from "../../values/value.ts";
import { reasonOf } from "./retry.ts";

export type Decoder = (bytes: Buffer) => Exact;

export const decodingOption = z.union([z.enum(["text", "json", "bytes"]), callback<(bytes: Uint8Array) => Value>()], {
  error: 'one of "text", "json", "bytes", or in TypeScript a function of the bytes',
});

/** `maxDepth` is the setting `shamal.value.max.depth`. What a decoder returns can be emitted. */
export function decoderFor(format: z.output<typeof decodingOption>, maxDepth: number): Decoder {
  if (format === "text") return decodeText;
  if (format === "json") return (bytes) => decodeJson(decodeText(bytes), maxDepth);
  // A copy, since a view would keep the whole of a network buffer alive.
  if (format === "bytes") return (bytes) => new Uint8Array(bytes);
  return (bytes) => {
    const value = format(bytes);
    admit([value], maxDepth);
    return value;
  };
}

export function decodeText(bytes: Buffer): string {
  const text = bytes.toString();
  if (text.includes("\uFFFD") && !isUtf8(bytes)) throw new ValueError("it is not UTF-8 text");
  return text;
}

/** Strict JSON, with every number exact. */
export function decodeJson(text: string, maxDepth: number): Exact {
  let value: Value;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new ValueError(`it is not JSON: ${reasonOf(cause)}`);
  }
  if (typeof value === "number" || !survivesNativeParse(text)) return parseJsonExactly(text, maxDepth);
  if (text.length > 2 * maxDepth) admit([value], maxDepth);
  return value;
}
