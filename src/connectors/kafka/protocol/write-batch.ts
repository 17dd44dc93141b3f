import { Buffer } from "node:buffer";
import { AT, MAGIC } from "./batch-format.ts";
import type { Client } from "./client.ts";

export type Compression = keyof Client["compressionsAlgorithms"];

/** Who writes a batch, and the number of its first record in the partition. By these a broker drops a repeat. */
export interface Sequence {
  readonly producerId: bigint;
  readonly producerEpoch: number;
  readonly first: number;
}

type Payload = string | Buffer | null;

/** The most that a record's length, attributes, timestamp and offset take. */
const MAX_PREFIX_BYTES = 12;

/** A record to be written. Text goes straight into its batch, so it is measured once, here. */
export class Outgoing {
  readonly topic: string;
  readonly key: Buffer | null;
  readonly value: Payload;
  readonly valueLength: number;
  /** Names and values in turn. */
  readonly headers: readonly (Buffer | null)[];
  /** Of its key, value and headers. */
  readonly bodyBytes: number;

  constructor(topic: string, key: Buffer | null, value: Payload, headers: readonly (Buffer | null)[]) {
    this.topic = topic;
    this.key = key;
    this.value = value;
    this.valueLength = value === null ? -1 : Buffer.byteLength(value);
    this.headers = headers;
    this.bodyBytes = fieldBytes(key?.length ?? -1) + fieldBytes(this.valueLength) + varintBytes(headers.length / 2);
    for (const part of headers) this.bodyBytes += fieldBytes(part?.length ?? -1);
  }

  get maxBytes(): number {
    return MAX_PREFIX_BYTES + this.bodyBytes;
  }
}

export function writeBatch(
  client: Client,
  records: readonly Outgoing[],
  sequence: Sequence,
  compression: Compression,
): Buffer {
  const plain = writeRecords(records);
  const { bitmask, compressSync } = client.compressionsAlgorithms[compression];
  const head = plain.subarray(0, AT.records);
  const batch = bitmask === 0 ? plain : Buffer.concat([head, compressSync(plain.subarray(AT.records))]);
  const now = BigInt(Date.now());
  batch.writeBigInt64BE(0n, AT.baseOffset);
  batch.writeInt32BE(batch.length - AT.leaderEpoch, AT.length);
  batch.writeInt32BE(-1, AT.leaderEpoch);
  batch.writeInt8(MAGIC, AT.magic);
  batch.writeInt16BE(bitmask, AT.attributes);
  batch.writeInt32BE(records.length - 1, AT.lastOffsetDelta);
  batch.writeBigInt64BE(now, AT.baseTimestamp);
  batch.writeBigInt64BE(now, AT.maxTimestamp);
  batch.writeBigInt64BE(sequence.producerId, AT.producerId);
  batch.writeInt16BE(sequence.producerEpoch, AT.producerEpoch);
  batch.writeInt32BE(sequence.first, AT.baseSequence);
  batch.writeInt32BE(records.length, AT.count);
  batch.writeUInt32BE(client.crc32c(batch.subarray(AT.attributes)), AT.crc);
  return batch;
}

/** Leaves room for the batch's head. */
function writeRecords(records: readonly Outgoing[]): Buffer {
  const out = Buffer.allocUnsafe(records.reduce<number>((sum, record) => sum + record.maxBytes, AT.records));
  let at: number = AT.records;
  for (let index = 0; index < records.length; index++) {
    const { key, value, valueLength, headers, bodyBytes } = records[index] as Outgoing;
    at = writeVarint(out, at, 2 + varintBytes(index) + bodyBytes);
    // No attributes, and the batch's own timestamp.
    out[at++] = 0;
    out[at++] = 0;
    at = writeVarint(out, at, index);
    at = writeField(out, at, key, key?.length ?? -1);
    at = writeField(out, at, value, valueLength);
    at = writeVarint(out, at, headers.length / 2);
    for (const part of headers) at = writeField(out, at, part, part?.length ?? -1);
  }
  return out.subarray(0, at);
}

function writeField(out: Buffer, start: number, payload: Payload, length: number): number {
  const at = writeVarint(out, start, length);
  if (payload === null) return at;
  if (typeof payload === "string") out.write(payload, at);
  else out.set(payload, at);
  return at + length;
}

const zigzag = (value: number) => ((value << 1) ^ (value >> 31)) >>> 0;
const varintBytes = (value: number) => Math.ceil((32 - Math.clz32(zigzag(value) | 1)) / 7);
const fieldBytes = (length: number) => varintBytes(length) + Math.max(0, length);

function writeVarint(out: Buffer, start: number, value: number): number {
  let at = start;
  let rest = zigzag(value);
  for (; rest > 127; rest >>>= 7) out[at++] = (rest & 127) | 128;
  out[at++] = rest;
  return at;
}
