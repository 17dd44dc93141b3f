import { Buffer } from "node:buffer";
import { sourceOf } from "./admit.ts";
import { type Exact, ExactNumber, entriesOf, survivesJson, ValueError } from "./value.ts";

/** Exact msgpack: `1.0` stays a float, and what the format cannot hold is refused instead of altered. */
export function encodeMsgpack(value: Exact): Uint8Array {
  const parts: Uint8Array[] = [];
  append(parts, value);
  return Buffer.concat(parts);
}

function append(parts: Uint8Array[], value: Exact): void {
  if (value === null) parts.push(Buffer.of(0xc0));
  else if (typeof value === "boolean") parts.push(Buffer.of(value ? 0xc3 : 0xc2));
  else if (typeof value === "bigint") parts.push(integer(value));
  else if (typeof value === "number") parts.push(isInteger(value) ? integer(BigInt(value)) : float(value));
  else if (value instanceof ExactNumber) parts.push(value.text === "-0" ? integer(0n) : float(Number(value.text)));
  else if (value instanceof Uint8Array) parts.push(wideHeader(0xc6, value.length), value);
  else if (typeof value === "string") appendString(parts, value);
  else appendContainer(parts, (sourceOf(value) ?? value) as object);
}

function appendString(parts: Uint8Array[], text: string): void {
  if (/\p{Surrogate}/u.test(text)) throw new ValueError("msgpack cannot hold a string with a lone surrogate");
  const bytes = Buffer.from(text);
  parts.push(bytes.length < 32 ? Buffer.of(0xa0 | bytes.length) : wideHeader(0xdb, bytes.length), bytes);
}

function appendContainer(parts: Uint8Array[], container: object): void {
  if (Array.isArray(container)) {
    parts.push(container.length < 16 ? Buffer.of(0x90 | container.length) : wideHeader(0xdd, container.length));
    for (const item of container) append(parts, item);
    return;
  }
  const entries = entriesOf(container);
  parts.push(entries.length < 16 ? Buffer.of(0x80 | entries.length) : wideHeader(0xdf, entries.length));
  for (const [key, item] of entries) {
    appendString(parts, key);
    append(parts, item);
  }
}

function isInteger(number: number): boolean {
  return Number.isInteger(number) && survivesJson(number);
}

function integer(value: bigint): Uint8Array {
  if (value >= -32n && value < 128n) return Buffer.of(Number(value) & 0xff);
  if (value < -(2n ** 63n) || value >= 2n ** 64n) {
    throw new ValueError(`msgpack cannot hold the integer ${value}, which needs more than 64 bits`);
  }
  const bytes = Buffer.allocUnsafe(9);
  bytes[0] = value < 0n ? 0xd3 : 0xcf;
  bytes.writeBigUInt64BE(BigInt.asUintN(64, value), 1);
  return bytes;
}

function float(value: number): Uint8Array {
  const bytes = Buffer.allocUnsafe(9);
  bytes[0] = 0xcb;
  bytes.writeDoubleBE(value, 1);
  return bytes;
}

function wideHeader(marker: number, length: number): Uint8Array {
  const bytes = Buffer.allocUnsafe(5);
  bytes[0] = marker;
  bytes.writeUInt32BE(length, 1);
  return bytes;
}
