import { Buffer } from "node:buffer";

const NUL = 0;
const LF = 10;
const CR = 13;
const BYTE_ORDER_MARK = Buffer.from("\uFEFF");
/** Of a record that is too long, this much is kept to show. */
const SAMPLE_BYTES = 1024;

/** A place between two records. */
export interface Cursor {
  /** In a compressed file, of its content. */
  readonly offset: number;
  /** How many lines lie before it. */
  readonly lines: number;
}

export const START: Cursor = { offset: 0, lines: 0 };

/** A record without its line end, and the cursor after it. */
export interface Cut extends Cursor {
  readonly bytes: Buffer;
  /** Its first line, from 1. */
  readonly line: number;
  readonly isTooLong: boolean;
}

/** Whether the record goes on after this line. `isContinued` is the answer for the line before. */
export type Continuation = (line: Buffer, isContinued: boolean) => boolean;

/** Cuts bytes into records at line ends, and knows where each one ends. */
export class Cutter {
  readonly #maxBytes: number;
  readonly #continues: Continuation | undefined;
  #offset: number;
  #lines: number;
  /** The whole lines of the record so far, and the pieces of the line so far. */
  #record: Buffer[] = [];
  #pieces: Buffer[] = [];
  #bytes = 0;
  #sample: Buffer | undefined;

  constructor(from: Cursor, maxBytes: number, continues?: Continuation) {
    this.#offset = from.offset;
    this.#lines = from.lines;
    this.#maxBytes = maxBytes;
    this.#continues = continues;
  }

  /** The records that this chunk completes. It is kept, not copied. */
  push(chunk: Buffer): Cut[] {
    const cuts: Cut[] = [];
    for (let start = 0; start < chunk.length; ) {
      // A log that is truncated under a writer which does not append is filled with NULs up to that writer's place.
      if (this.#bytes === 0 && chunk[start] === NUL) {
        this.#offset++;
        start++;
        continue;
      }
      const end = chunk.indexOf(LF, start) + 1;
      this.#keep(chunk.subarray(start, end || chunk.length));
      if (end === 0) break;
      start = end;
      const line = this.#takeLine();
      if (this.#sample === undefined && this.#continues?.(line, this.#record.length > 0)) this.#record.push(line);
      else cuts.push(this.#cut(line));
    }
    return cuts;
  }

  /** The last record, if no line end has closed it. */
  end(): Cut[] {
    return this.#bytes === 0 ? [] : [this.#cut(this.#takeLine())];
  }

  #keep(piece: Buffer): void {
    this.#bytes += piece.length;
    if (this.#sample !== undefined) return;
    this.#pieces.push(piece);
    if (this.#bytes <= this.#maxBytes) return;
    this.#sample = Buffer.concat([...this.#record, ...this.#pieces], Math.min(this.#bytes, SAMPLE_BYTES));
    this.#pieces = [];
  }

  #takeLine(): Buffer {
    const line = this.#pieces.length === 1 ? (this.#pieces[0] as Buffer) : Buffer.concat(this.#pieces);
    this.#pieces = [];
    // Files that were joined with `cat` have a mark in the middle too.
    return line[0] === 0xef && BYTE_ORDER_MARK.equals(line.subarray(0, 3)) ? line.subarray(3) : line;
  }

  #cut(lastLine: Buffer): Cut {
    const whole = this.#sample ?? (this.#record.length === 0 ? lastLine : Buffer.concat([...this.#record, lastLine]));
    let end = whole[whole.length - 1] === LF ? whole.length - 1 : whole.length;
    while (whole[end - 1] === CR) end--;
    const [line, isTooLong] = [this.#lines + 1, this.#sample !== undefined];
    this.#offset += this.#bytes;
    this.#lines += this.#record.length + 1;
    this.#bytes = 0;
    this.#sample = undefined;
    if (this.#record.length > 0) this.#record = [];
    return { bytes: whole.subarray(0, end), line, isTooLong, offset: this.#offset, lines: this.#lines };
  }
}
