import type { Buffer } from "node:buffer";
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
    return algorithm.decompressSync(bytes);
  } catch (cause) {
    throw new Error(`it cannot be decompressed: ${reasonOf(cause)}`);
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
