import { Buffer } from "node:buffer";
import { type FileHandle, open } from "node:fs/promises";
import { CHUNK_BYTES, contentOf, isGzip } from "./content.ts";
import { digestOf, HEAD_BYTES, type Identity } from "./rotation.ts";

/** Each read takes this much again, to see that the file has not been emptied and filled meanwhile. */
const OVERLAP_BYTES = 1024;

export const TRUNCATED = Symbol("truncated");

/** A file that may still grow. It stays open, so it can be read to its end whatever becomes of its name. */
export class OpenLog {
  /** Where the next chunk begins. */
  offset: number;
  identity: Identity;
  readonly #handle: FileHandle;
  #head: Buffer = Buffer.alloc(0);
  #overlap: Buffer = Buffer.alloc(0);
  #unpacked: AsyncGenerator<Buffer> | undefined;

  private constructor(handle: FileHandle, offset: number, identity: Identity) {
    this.#handle = handle;
    this.offset = offset;
    this.identity = identity;
  }

  /** `head` is the beginning of its content, which may be compressed. */
  static async open(path: string, offset: number, head: Buffer): Promise<OpenLog> {
    const handle = await open(path);
    try {
      const { ino, mtimeMs } = await handle.stat();
      const log = new OpenLog(handle, offset, {
        inode: ino,
        modifiedMs: mtimeMs,
        digest: digestOf(head),
        headBytes: head.length,
      });
      log.#head = head;
      if (isGzip(await log.#readAt(0, 2))) log.#unpacked = contentOf(log.#raw(), offset);
      else log.#overlap = await log.#readAt(Math.max(0, offset - OVERLAP_BYTES), Math.min(offset, OVERLAP_BYTES));
      return log;
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  /** Undefined while there is nothing new. */
  async next(): Promise<Buffer | undefined | typeof TRUNCATED> {
    const chunk = this.#unpacked ? (await this.#unpacked.next()).value : await this.#readOn();
    if (chunk === undefined || chunk === TRUNCATED) return chunk;
    if (this.#head.length < HEAD_BYTES && this.offset + chunk.length > this.#head.length) {
      this.#head = Buffer.concat([this.#head.subarray(0, this.offset), chunk]).subarray(0, HEAD_BYTES);
      this.identity = { ...this.identity, digest: digestOf(this.#head), headBytes: this.#head.length };
    }
    this.offset += chunk.length;
    return chunk;
  }

  async close(): Promise<void> {
    await this.#unpacked?.return(undefined);
    await this.#handle.close();
  }

  async #readOn(): Promise<Buffer | undefined | typeof TRUNCATED> {
    const { size, mtimeMs } = await this.#handle.stat();
    if (size < this.offset) return TRUNCATED;
    if (size === this.offset && mtimeMs === this.identity.modifiedMs) return undefined;
    const seen = this.#overlap.length;
    const bytes = await this.#readAt(this.offset - seen, seen + Math.min(size - this.offset, CHUNK_BYTES));
    if (!this.#overlap.equals(bytes.subarray(0, seen))) return TRUNCATED;
    this.identity = { ...this.identity, modifiedMs: mtimeMs };
    this.#overlap = Buffer.from(bytes.subarray(-OVERLAP_BYTES));
    return bytes.length > seen ? bytes.subarray(seen) : undefined;
  }

  async *#raw(): AsyncGenerator<Buffer> {
    for (let position = 0; ; ) {
      const chunk = await this.#readAt(position, CHUNK_BYTES);
      if (chunk.length === 0) return;
      position += chunk.length;
      yield chunk;
    }
  }

  async #readAt(position: number, length: number): Promise<Buffer> {
    const { buffer, bytesRead } = await this.#handle.read(Buffer.allocUnsafe(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  }
}
