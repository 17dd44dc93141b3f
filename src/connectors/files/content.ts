import { Buffer } from "node:buffer";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { reasonOf } from "../shared/retry.ts";
import { BadFile } from "./format.ts";

export const CHUNK_BYTES = 2 ** 16;

export function isGzip(start: Buffer): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}

/** What a stream holds from `offset` on, unpacked if it is gzip. Its errors become a `BadFile`. */
export async function* contentOf(stream: AsyncIterable<Buffer>, offset = 0): AsyncGenerator<Buffer> {
  const chunks = stream[Symbol.asyncIterator]();
  try {
    const first = await chunks.next();
    if (first.done) return;
    const whole = (async function* () {
      yield first.value;
      yield* { [Symbol.asyncIterator]: () => chunks };
    })();
    let toSkip = offset;
    const content = isGzip(first.value) ? pipeline(whole, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : whole;
    for await (const chunk of content as AsyncIterable<Buffer>) {
      if (chunk.length > toSkip) yield chunk.subarray(toSkip);
      toSkip = Math.max(0, toSkip - chunk.length);
    }
  } catch (error) {
    const isDamaged = (error as NodeJS.ErrnoException).code?.startsWith("Z_");
    throw new BadFile(`${isDamaged ? "is damaged or unfinished gzip" : "cannot be read"}: ${reasonOf(error)}`);
  } finally {
    await chunks.return?.();
  }
}

/** The first bytes of such content, or all that can be read if they are fewer. */
export async function beginningOf(content: AsyncIterable<Buffer>, length: number): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of content) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= length) break;
  }
  return bytes.subarray(0, length);
}

/** A stream that is made before it is read would raise its error with nobody listening. */
export async function* lazily(path: string): AsyncGenerator<Buffer> {
  yield* createReadStream(path, { highWaterMark: CHUNK_BYTES });
}
