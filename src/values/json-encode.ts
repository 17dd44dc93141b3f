import { sourceOf } from "./admit.ts";
import { type Exact, ExactNumber, entriesOf, survivesJson, ValueError, type Values } from "./value.ts";

/** Exact JSON. NaN and the infinities are spelt as Python's `json` reads them. */
export function encodeJson(value: Exact, encodeBytes: (bytes: Uint8Array) => string = refuseBytes): string {
  if (typeof value === "number") return numberText(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (value instanceof ExactNumber) return value.text;
  if (value instanceof Uint8Array) return encodeBytes(value);
  const exact = (sourceOf(value) ?? value) as object;
  if (Array.isArray(exact)) return `[${exact.map((item) => encodeJson(item, encodeBytes)).join(",")}]`;
  const members = entriesOf(exact).map(([key, item]) => `${JSON.stringify(key)}:${encodeJson(item, encodeBytes)}`);
  return `{${members.join(",")}}`;
}

/** The same for admitted values, which are known to be plain unless they have a source. */
export function encodeValuesJson(values: Values): string {
  return sourceOf(values) === undefined ? JSON.stringify(values) : encodeJson(values);
}

/** A value for a message or a log line, cut to a readable length. */
export function preview(value: Exact, maxLength = 300): string {
  return shorten(
    encodeJson(value, (bytes) => `<${bytes.length} bytes>`),
    maxLength,
  );
}

export function shorten(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength)}... (${text.length} characters)`;
}

/** The spelling of a number that is known to be a float, which other languages tell from an integer. */
export function floatText(number: number): string {
  return Number.isInteger(number) && survivesJson(number) ? `${number}.0` : numberText(number);
}

function numberText(number: number): string {
  if (survivesJson(number) || !Number.isFinite(number)) return String(number);
  // 2 ** 60 prints as 1152921504606847000, which is another integer to a language that has big ones.
  return number === 0 ? "-0.0" : number.toExponential();
}

function refuseBytes(bytes: Uint8Array): never {
  throw new ValueError(
    `JSON cannot hold bytes (${bytes.length} of them). Emit text such as base64, or use the msgpack serializer`,
  );
}
