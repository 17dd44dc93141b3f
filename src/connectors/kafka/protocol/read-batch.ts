import { Buffer } from "node:buffer";
import { reasonOf } from "../../shared/retry.ts";
import { AT, FLAG } from "./batch-format.ts";
import type { Client } from "./client.ts";

export type Header = readonly [name: string, value: Buffer | null];

export interface KafkaRecord {
  readonly offset: number;
  readonly timestamp: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: readonly Header[];
}

/** Java frames Snappy as a series of blocks, and the library reads no more than one. */
const XERIAL_MAGIC = Buffer.from("\x82SNAPPY\0", "latin1");
const XERIAL_HEAD_BYTES = 16;

const NO_HEADERS: readonly Header[] = [];

/** The records of one batch, whose keys and values are views of it. It throws the reason why there are none to be had. */
export function readBatch(client: Client, batch: Buffer): KafkaRecord[] {
  if (client.crc32c(batch.subarray(AT.attributes)) !== batch.readUInt32BE(AT.crc)) {
    throw new Error("its checksum is wrong, so the broker's copy is damaged");
  }
  const attributes = batch.readInt16BE(AT.attributes);
  const baseOffset = Number(batch.readBigInt64BE(AT.baseOffset));
  const isAppendTime = (attributes & FLAG.logAppendTime) !== 0;
  const baseTimestamp = Number(batch.readBigInt64BE(isAppendTime ? AT.maxTimestamp : AT.baseTimestamp));
  const input = new Input(decompress(client, attributes & FLAG.compression, batch.subarray(AT.records)));
  const records: KafkaRecord[] = [];
  for (let left = batch.readInt32BE(AT.count); left > 0; left--) {
    input.varint();
    input.at++;
    const timestampDelta = input.varint();
    records.push({
      offset: baseOffset + input.varint(),
      timestamp: isAppendTime ? baseTimestamp : baseTimestamp + timestampDelta,
      key: input.bytes(),
      value: input.bytes(),
      headers: input.headers(),
    });
  }
  return records;
}

function decompress(client: Client, codec: number, bytes: Buffer): Buffer {
  const algorithm = client.compressionsAlgorithmsByBitmask[codec];
  if (!algorithm) throw new Error(`it is compressed in a way that is unknown (${codec})`);
  if (!algorithm.available) throw new Error("it is compressed with zstd, which needs Node 22.15 or later, or Deno");
  try {
    const isFramed = bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC);
    if (!isFramed) return algorithm.decompressSync(bytes);
    return Buffer.concat(Array.from(xerialBlocks(bytes), (block) => algorithm.decompressSync(block)));
  } catch (cause) {
    throw new Error(`it cannot be decompressed: ${reasonOf(cause)}`);
  }
}

function* xerialBlocks(bytes: Buffer): Iterable<Buffer> {
  for (let at = XERIAL_HEAD_BYTES; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at);
    yield bytes.subarray(at + 4, end);
    at = end;
  }
}

class Input {
  at = 0;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  /** Zigzag, and by arithmetic, since a timestamp's delta may not fit 32 bits. */
  varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.#bytes[this.at++];
      if (byte === undefined) throw new Error("it ends in the middle of a record");
      value += (byte & 127) * scale;
      if (byte < 128) return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
    }
  }

  bytes(): Buffer | null {
    const length = this.varint();
    if (length < 0) return null;
    this.at += length;
    return this.#bytes.subarray(this.at - length, this.at);
  }

  headers(): readonly Header[] {
    const length = this.varint();
    return length === 0 ? NO_HEADERS : Array.from({ length }, () => [String(this.bytes()), this.bytes()]);
  }
}
