// How rows lie on disk. This is a stored format: a change needs a new FORMAT_VERSION.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";

export const FORMAT_VERSION = 1;

/** An address is the table's number, the partition, and the key. */
const [PARTITION_AT, KEY_AT] = [4, 6];
/** LMDB bounds its keys, so a longer one stands in the address as its digest, after a byte that UTF-8 never uses. */
const [MAX_KEY_BYTES, DIGESTED] = [400, 0xff];
/** A record is flags, the stamp, then what the flags announce: the expiry, a long key with its length, the value. */
const [EXPIRES, HAS_KEY, HAS_VALUE] = [1, 2, 4];
const HEADER_BYTES = 9;
const TIME_BYTES = 8;
const SHORT_TEXT = 32;

/** Without a value, it is what a deletion leaves. */
export interface Stored {
  readonly value: string | undefined;
  readonly expiresMs: number | undefined;
  readonly stamp: number;
}

/** With an empty key, it comes before every address of the partition. */
export function addressOf(table: number, partition: number, key = ""): Buffer {
  const length = bytesIn(key);
  const digest = length > MAX_KEY_BYTES ? createHash("sha256").update(key).digest() : undefined;
  const address = Buffer.allocUnsafe(KEY_AT + (digest ? 1 + digest.length : length));
  address.writeUInt32BE(table);
  address.writeUInt16BE(partition, PARTITION_AT);
  if (digest) digest.copy(address, address.writeUInt8(DIGESTED, KEY_AT));
  else writeText(address, KEY_AT, key);
  return address;
}

export function partitionAt(address: Buffer): number {
  return address.readUInt16BE(PARTITION_AT);
}

export function encodeRecord(address: Buffer, key: string, { value, expiresMs, stamp }: Stored): Buffer {
  const [expires, hasKey] = [expiresMs !== undefined, address[KEY_AT] === DIGESTED];
  const keyBytes = hasKey ? 4 + Buffer.byteLength(key) : 0;
  const record = Buffer.allocUnsafe(HEADER_BYTES + (expires ? TIME_BYTES : 0) + keyBytes + bytesIn(value ?? ""));
  record[0] = (expires ? EXPIRES : 0) | (hasKey ? HAS_KEY : 0) | (value === undefined ? 0 : HAS_VALUE);
  let at = record.writeDoubleBE(stamp, 1);
  if (expiresMs !== undefined) at = record.writeDoubleBE(expiresMs, at);
  if (hasKey) at = record.writeUInt32BE(keyBytes - 4, at) + record.write(key, at + 4);
  writeText(record, at, value ?? "");
  return record;
}

export function stampIn(record: Buffer): number {
  return record.readDoubleBE(1);
}

export function expiryIn(record: Buffer): number | undefined {
  return has(record, EXPIRES) ? record.readDoubleBE(HEADER_BYTES) : undefined;
}

export function hasExpired(record: Buffer): boolean {
  return has(record, EXPIRES) && record.readDoubleBE(HEADER_BYTES) <= Date.now();
}

/** Whether it reads as a row: it is neither deleted nor expired. */
export function isLive(record: Buffer): boolean {
  return has(record, HAS_VALUE) && !hasExpired(record);
}

export function keyIn(address: Buffer, record: Buffer): string {
  if (!has(record, HAS_KEY)) return address.toString("utf8", KEY_AT);
  const at = afterExpiry(record);
  return record.toString("utf8", at + 4, at + 4 + record.readUInt32BE(at));
}

export function valueIn(record: Buffer): string {
  const at = afterExpiry(record);
  // LMDB lends a larger buffer whose `length` it has overridden, so the end must be given.
  return record.toString("utf8", has(record, HAS_KEY) ? at + 4 + record.readUInt32BE(at) : at, record.length);
}

/** A key of the index of expiries, which sorts by time. */
export function expiryEntry(expiresMs: number, address: Buffer = Buffer.alloc(0)): Buffer {
  const entry = Buffer.allocUnsafe(TIME_BYTES + address.length);
  address.copy(entry, entry.writeDoubleBE(Math.max(expiresMs, 0)));
  return entry;
}

export function addressIn(entry: Buffer): Buffer {
  return entry.subarray(TIME_BYTES);
}

/** Most keys and values are short ASCII, for which a call into Node costs more than a loop. */
function bytesIn(text: string): number {
  if (text.length > SHORT_TEXT) return Buffer.byteLength(text);
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) > 127) return Buffer.byteLength(text);
  return text.length;
}

/** The text fills the rest of the buffer. */
function writeText(buffer: Buffer, start: number, text: string): void {
  if (text.length > SHORT_TEXT || start + text.length < buffer.length) buffer.write(text, start);
  else for (let at = 0; at < text.length; at++) buffer[start + at] = text.charCodeAt(at);
}

function has(record: Buffer, flag: number): boolean {
  return ((record[0] as number) & flag) !== 0;
}

function afterExpiry(record: Buffer): number {
  return HEADER_BYTES + (has(record, EXPIRES) ? TIME_BYTES : 0);
}
