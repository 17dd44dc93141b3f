import { Buffer, isUtf8 } from "node:buffer";
import { ValueError } from "../../values/value.ts";

const LF = 10;
const BYTE_ORDER_MARK = /^\uFEFF/;

/** Cuts UTF-8 data into lines, without a byte-order mark or line ends. Blank lines are kept. */
export class LineReader {
  readonly #maxBytes: number;
  #partial: Buffer[] = [];
  #partialBytes = 0;
  #first = true;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /**
   * The lines that a chunk completes; without one, the last line if it has no end. The chunk is kept, not copied.
   * Throws a `ValueError` on reaching a line that cannot be read.
   */
  *read(chunk?: Buffer): Generator<string> {
    if (chunk === undefined) {
      const last = this.#takeLine();
      if (last !== "") yield withoutCr(last);
      return;
    }
    let start = 0;
    for (let end = chunk.indexOf(LF); end !== -1; end = chunk.indexOf(LF, start)) {
      this.#keep(chunk.subarray(start, end));
      start = end + 1;
      yield withoutCr(this.#takeLine());
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  #keep(bytes: Buffer): void {
    this.#partial.push(bytes);
    this.#partialBytes += bytes.length;
    if (this.#partialBytes <= this.#maxBytes) return;
    throw new ValueError(`a line is longer than ${this.#maxBytes} bytes (shamal.multilang.max.frame.bytes)`);
  }

  #takeLine(): string {
    const bytes = this.#partial.length === 1 ? (this.#partial[0] as Buffer) : Buffer.concat(this.#partial);
    if (!isUtf8(bytes)) throw new ValueError("the text is not UTF-8. Convert it, for example with iconv");
    const line = this.#first ? bytes.toString().replace(BYTE_ORDER_MARK, "") : bytes.toString();
    this.#partial = [];
    this.#partialBytes = 0;
    this.#first = false;
    return line;
  }
}

function withoutCr(line: string): string {
  return line.endsWith("\r") ? line.slice(0, -1) : line;
}
