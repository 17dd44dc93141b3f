// Reads a file a range at a time, for Trident. Ranges follow one another, but a replay may ask for any.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import type { HostContext } from "../../engine/hosting.ts";
import type { Exact } from "../../values/value.ts";
import type { Reject } from "../shared/rejects.ts";
import { beginningOf, CHUNK_BYTES, contentOf, isGzip } from "./content.ts";
import { BadFile } from "./format.ts";
import type { ReadOptions } from "./format-options.ts";
import { type FileDelivery, type Progress, Reading } from "./reading.ts";

/** A file is known by this much of its beginning. */
const HEAD_BYTES = 1024;
/** A place is known by this much of what lies before it. */
const TAIL_BYTES = 1024;
/** Bytes are decoded this many at a time, so that little is done twice at the end of a batch. */
const STEP_BYTES = 8192;

/** A place between two records, as it is stored. */
export type Place = { readonly offset: number; readonly lines: number; readonly header: readonly string[] | null };

export const FIRST_PLACE: Place = { offset: 0, lines: 0, header: null };

export interface Limits {
  readonly records: number;
  /** No record is begun past this many bytes. */
  readonly bytes?: number;
  /** The offset at which the file is taken to end. */
  readonly end?: number;
  /** Leaves a last line without a line end, since its writer may not be done. */
  readonly isGrowing?: boolean;
}

/** Returns false to stop before the record. */
export type Visit = (record: readonly Exact[] | Reject) => boolean;

export class FileRanges {
  readonly path: string;
  readonly #options: ReadOptions;
  readonly #context: HostContext;
  #chunks: AsyncGenerator<Buffer> | undefined;
  /** What has been read and not used, from `#offset` on. Keeping it spares gzip from being unpacked from its start. */
  #held: Buffer[] = [];
  #offset = 0;
  /** The last bytes before `#offset`. */
  #tail: Buffer = Buffer.alloc(0);

  constructor(path: string, options: ReadOptions, context: HostContext) {
    this.path = path;
    this.#options = options;
    this.#context = context;
  }

  /** A digest of the beginning of the content that lies before `offset`. */
  async headBefore(offset: number): Promise<string> {
    return digestOf(await beginningOf(contentOf(createReadStream(this.path)), Math.min(offset, HEAD_BYTES)));
  }

  /** A digest of the end of that content, which changes if text was put in or taken out anywhere before. */
  async tailBefore(offset: number): Promise<string> {
    await this.#seek(offset);
    return digestOf(this.#tail);
  }

  /** Visits the records from `from` on, and says where it stopped, and whether that is for want of more. */
  async read(from: Place, limits: Limits, visit: Visit): Promise<{ to: Place; tail: string; isAtEnd: boolean }> {
    await this.#seek(from.offset);
    const start: Progress = { ...from, header: from.header ?? undefined };
    const reading = new Reading(this.path, this.#options, this.#context, start);
    const lastOffset = from.offset + (limits.bytes ?? Number.POSITIVE_INFINITY);
    let left = limits.records;
    const take = (deliveries: readonly FileDelivery[]) => {
      for (const { content, receipt } of deliveries) {
        if (left === 0 || !visit(content)) return false;
        left--;
        reading.run.ack(receipt.link);
      }
      return left > 0 && reading.run.mark.offset < lastOffset;
    };
    let isAtEnd = true;
    for await (const bytes of this.#steps(limits.end ?? Number.POSITIVE_INFINITY)) {
      isAtEnd = take(reading.take(bytes));
      if (!isAtEnd) break;
    }
    if (isAtEnd && !limits.isGrowing) isAtEnd = take(reading.take());
    const { offset, lines, header = null } = reading.progress;
    this.#dropBefore(offset);
    if (isAtEnd && limits.end === undefined) await this.close();
    return { to: { offset, lines, header }, tail: digestOf(this.#tail), isAtEnd };
  }

  async close(): Promise<void> {
    const chunks = this.#chunks;
    [this.#chunks, this.#held] = [undefined, []];
    await chunks?.return(undefined);
  }

  get #heldUntil(): number {
    return this.#held.reduce((sum, { length }) => sum + length, this.#offset);
  }

  async *#steps(end: number): AsyncGenerator<Buffer> {
    for (let [index, offset] = [0, this.#offset]; offset < end; index++) {
      if (index === this.#held.length && !(await this.#holdMore())) return;
      const chunk = (this.#held[index] as Buffer).subarray(0, end - offset);
      // The first bytes of a file come whole, since its encoding and its line ends are judged by them.
      const step = offset === 0 ? CHUNK_BYTES : STEP_BYTES;
      for (let at = 0; at < chunk.length; at += step) yield chunk.subarray(at, at + step);
      offset += chunk.length;
    }
  }

  /** A stream that has ended is opened again once, since the file may have grown. */
  async #holdMore(): Promise<boolean> {
    let next = await this.#chunks?.next();
    if (next?.done !== false) {
      this.#chunks = await this.#open(this.#heldUntil);
      next = await this.#chunks.next();
    }
    if (!next.done) this.#held.push(next.value);
    return !next.done;
  }

  async #seek(offset: number): Promise<void> {
    if (this.#chunks && offset === this.#offset) return;
    await this.close();
    [this.#offset, this.#tail] = [Math.max(0, offset - TAIL_BYTES), Buffer.alloc(0)];
    while (this.#heldUntil < offset) {
      if (!(await this.#holdMore())) throw new BadFile(`is shorter than the ${offset} bytes that have been read of it`);
    }
    this.#dropBefore(offset);
  }

  async #open(offset: number): Promise<AsyncGenerator<Buffer>> {
    const isPacked = isGzip(await beginningOf(createReadStream(this.path, { end: 1 }), 2));
    const stream = createReadStream(this.path, { start: isPacked ? 0 : offset, highWaterMark: 4 * CHUNK_BYTES });
    if (isPacked) return contentOf(stream, offset);
    return (async function* () {
      yield* stream;
    })();
  }

  #dropBefore(offset: number): void {
    while (this.#offset < offset) {
      const chunk = this.#held[0] as Buffer;
      const used = Math.min(chunk.length, offset - this.#offset);
      const last = chunk.subarray(Math.max(0, used - TAIL_BYTES), used);
      this.#tail = Buffer.concat([this.#tail, last]).subarray(-TAIL_BYTES);
      if (used === chunk.length) this.#held.shift();
      else this.#held[0] = chunk.subarray(used);
      this.#offset += used;
    }
  }
}

function digestOf(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("base64url").slice(0, 11);
}
