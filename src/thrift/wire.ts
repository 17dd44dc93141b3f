// The bytes of Thrift's binary protocol: big-endian numbers, and a one-byte tag for each type.
import { Buffer } from "node:buffer";

export const TAG = {
  stop: 0,
  bool: 2,
  i8: 3,
  double: 4,
  i16: 6,
  i32: 8,
  i64: 10,
  binary: 11,
  struct: 12,
  map: 13,
  set: 14,
  list: 15,
  uuid: 16,
} as const;

/** Bytes or a value that break the protocol, a declaration or a limit. */
export class ThriftError extends Error {
  override name = "ThriftError";
}

export class Reader {
  readonly #bytes: Buffer;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get remaining(): number {
    return this.#bytes.length - this.#at;
  }

  take(length: number): Buffer {
    this.#require(length);
    this.#at += length;
    return this.#bytes.subarray(this.#at - length, this.#at);
  }

  int(width: 1 | 2 | 4): number {
    return this.take(width).readIntBE(0, width);
  }

  /** A count of bytes or of items. No item is shorter than a byte, so a false claim is caught before any is read. */
  size(): number {
    const size = this.int(4);
    this.#require(size);
    return size;
  }

  #require(length: number): void {
    if (length < 0) throw new ThriftError(`a length is negative: ${length}`);
    if (length > this.remaining) throw new ThriftError(`${length} more bytes are needed, and ${this.remaining} remain`);
  }
}

export class Writer {
  readonly #parts: Uint8Array[] = [];

  /** Adds this many bytes, for the caller to fill. */
  reserve(length: number): Buffer {
    const part = Buffer.allocUnsafe(length);
    this.#parts.push(part);
    return part;
  }

  int(width: 1 | 2 | 4, value: number): void {
    const bound = 2 ** (8 * width - 1);
    if (!Number.isInteger(value) || value < -bound || value >= bound) {
      throw new ThriftError(`${value} is not a whole number of ${8 * width} bits`);
    }
    this.reserve(width).writeIntBE(value, 0, width);
  }

  sized(bytes: Uint8Array): void {
    this.int(4, bytes.length);
    this.#parts.push(bytes);
  }

  finish(): Uint8Array {
    return Buffer.concat(this.#parts);
  }
}
