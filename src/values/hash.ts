import type { Value, Values } from "./value.ts";

// This hash decides which task owns a key, so it is a stored format: test/values/hash.test.ts pins it.
const TAG = { null: 1, false: 2, true: 3, number: 4, bigint: 5, string: 6, bytes: 7, array: 8, object: 9 };
const float = new DataView(new ArrayBuffer(8));

/** A 31-bit hash of the values at `indexes`. Numbers count by value, and key order is ignored. */
export function hashFields(values: Values, indexes: readonly number[]): number {
  let hash = TAG.array;
  for (let at = 0; at < indexes.length; at++) hash = mix(hash, hashValue(values[indexes[at] as number] as Value));
  // A 32nd bit would make it a float, whose remainder is many times slower.
  return scramble(hash) >>> 1;
}

export function hashValue(value: Value): number {
  if (typeof value === "string") return hashText(TAG.string, value);
  if (typeof value === "number") return hashNumber(value);
  if (typeof value === "boolean") return value ? TAG.true : TAG.false;
  if (value === null) return TAG.null;
  if (typeof value === "bigint") {
    const nearest = Number(value);
    const fitsFloat = Number.isFinite(nearest) && BigInt(nearest) === value;
    return fitsFloat ? hashNumber(nearest) : hashText(TAG.bigint, value.toString(16));
  }
  if (value instanceof Uint8Array) return value.reduce(mix, TAG.bytes);
  if (Array.isArray(value)) return value.reduce((hash: number, item) => mix(hash, hashValue(item)), TAG.array);
  let sum = 0;
  for (const [key, item] of Object.entries(value)) sum = (sum + scramble(mix(hashValue(key), hashValue(item)))) | 0;
  return mix(TAG.object, sum);
}

/** MurmurHash3's finalizer: every input bit reaches every output bit, so any remainder is evenly spread. */
export function scramble(hash: number): number {
  const first = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}

function hashNumber(number: number): number {
  if (Number.isNaN(number)) return TAG.number;
  float.setFloat64(0, number + 0); // Adding zero turns -0 into 0.
  return mix(mix(TAG.number, float.getInt32(0)), float.getInt32(4));
}

function hashText(tag: number, text: string): number {
  let hash = tag;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

function mix(hash: number, word: number): number {
  return Math.imul(((hash << 13) | (hash >>> 19)) + 0x6b43a9b5, 0x9e3779b1) ^ word;
}
