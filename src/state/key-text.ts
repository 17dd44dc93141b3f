import { encodeJson } from "../values/json-encode.ts";
import { narrowInteger, type Value, ValueError } from "../values/value.ts";

/** A key as JSON, spelt the same whenever groupings take two keys for one: numbers by value, and members sorted. */
export function keyText(key: Value): string {
  if (typeof key === "string") return JSON.stringify(key);
  if (typeof key === "number") return Number.isInteger(key) ? String(narrowInteger(BigInt(key))) : String(key);
  if (Array.isArray(key)) return `[${key.map(keyText)}]`;
  if (key === null || typeof key === "boolean" || typeof key === "bigint") return encodeJson(key);
  if (typeof key !== "object" || ![Object.prototype, null].includes(Object.getPrototypeOf(key))) {
    const what = typeof key === "object" ? `an instance of ${key.constructor.name}` : typeof key;
    throw new ValueError(`a key of state is ${what}. Use text, a number, a boolean, null, or a list of those`);
  }
  const members = Object.entries(key).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([name, value]) => `${JSON.stringify(name)}:${keyText(value)}`)}}`;
}
