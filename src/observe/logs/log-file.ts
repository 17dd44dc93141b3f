import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { entriesIn } from "./log-line.ts";
import { type Block, type Direction, MAX_SCAN_BYTES } from "./scan.ts";

const NEWLINE = 0x0a;
const HEAD_BYTES = 256;
const BLOCK_BYTES = 64 * 1024;
/** No link is followed, and a FIFO does not make it wait. */
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** One file of a log, as long as it was when it was opened. A position in it is `ID.OFFSET`. */
export class LogFile {
  /** From its first line, which has a time in it. So it stays the same when the file is copied or renamed. */
  readonly id: string;
  #size: number;
  readonly #handle: FileHandle;
  readonly #modifiedMs: number;

  /** Undefined for what is absent, is not a plain file, or has no line yet. */
  static async open(path: string): Promise<LogFile | undefined> {
    const handle = await open(path, FLAGS).catch((error) => {
      if (!["ENOENT", "ELOOP", "ENXIO"].includes(error.code)) throw error;
    });
    if (!handle) return undefined;
    let file: LogFile | undefined;
    try {
      // The id comes first: a roll after it is noticed, and one before it does no harm.
      const id = (await handle.stat()).isFile() ? await idOf(handle) : undefined;
      const { size, mtimeMs } = await handle.stat();
      if (id !== undefined) file = new LogFile(handle, id, size, Math.floor(mtimeMs));
      return file;
    } finally {
      if (!file) await handle.close();
    }
  }

  private constructor(handle: FileHandle, id: string, size: number, modifiedMs: number) {
    this.#handle = handle;
    this.id = id;
    this.#size = size;
    this.#modifiedMs = modifiedMs;
  }

  get size(): number {
    return this.#size;
  }

  /** Leaves out a last line that is still being written. */
  async dropUnfinishedLine(): Promise<void> {
    const start = Math.max(0, this.#size - BLOCK_BYTES);
    const end = (await read(this.#handle, start, this.#size)).lastIndexOf(NEWLINE);
    if (end >= 0) this.#size = start + end + 1;
  }

  async wasEmptied(): Promise<boolean> {
    return (await idOf(this.#handle)) !== this.id;
  }

  positionAt(offset: number): string {
    return `${this.id}.${offset}`;
  }

  async *blocks(from: number, direction: Direction): AsyncGenerator<Block> {
    const isForward = direction === "newer";
    for (let at = from; isForward ? at < this.#size : at > 0; ) {
      const bytes = await this.#wholeLines(at, isForward);
      if (bytes.length === 0) return;
      yield this.#blockOf(bytes, isForward ? at : at - bytes.length, isForward);
      at += isForward ? bytes.length : -bytes.length;
    }
  }

  close(): Promise<void> {
    return this.#handle.close();
  }

  /** Those next to `at`. A line that is longer than a scan comes in pieces. */
  async #wholeLines(at: number, isForward: boolean): Promise<Buffer> {
    for (let length = BLOCK_BYTES; ; length *= 4) {
      const [start, end] = isForward ? [at, Math.min(this.#size, at + length)] : [Math.max(0, at - length), at];
      const bytes = await read(this.#handle, start, end);
      if (isForward ? end === this.#size : start === 0) return bytes;
      const cut = isForward ? bytes.lastIndexOf(NEWLINE) : bytes.subarray(0, -1).indexOf(NEWLINE);
      if (cut >= 0) return isForward ? bytes.subarray(0, cut + 1) : bytes.subarray(cut + 1);
      if (length >= MAX_SCAN_BYTES) return bytes;
    }
  }

  #blockOf(bytes: Buffer, offset: number, isForward: boolean): Block {
    const lines: { text: string; past: number }[] = [];
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
      const text = bytes.toString("utf8", start, end).trimEnd();
      if (text !== "") lines.push({ text, past: offset + (isForward ? end : start) });
    }
    const entries = entriesIn(
      lines.map(({ text }) => text),
      this.#modifiedMs,
    );
    const steps = entries.map((entry, index) => ({ entry, past: this.positionAt(lines[index]?.past as number) }));
    return { steps: isForward ? steps : steps.reverse(), bytes: bytes.length };
  }
}

async function idOf(handle: FileHandle): Promise<string | undefined> {
  const head = await read(handle, 0, HEAD_BYTES);
  const end = head.indexOf(NEWLINE, 1);
  if (end < 0 && head.length < HEAD_BYTES) return undefined;
  const line = end < 0 ? head : head.subarray(0, end);
  return createHash("sha256").update(line).digest("base64url").slice(0, 7);
}

async function read(handle: FileHandle, start: number, end: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
  return buffer.subarray(0, bytesRead);
}
