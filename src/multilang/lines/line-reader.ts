import { TextDecoder } from "node:util";
import { ValueError } from "../../values/value.ts";

/** Cuts UTF-8 data into lines, without a byte-order mark or line ends. Blank lines are kept. */
export class LineReader {
  readonly #decoder = new TextDecoder("utf-8", { fatal: true });
  readonly #maxLength: number;
  #partial = "";

  constructor(maxLength: number) {
    this.#maxLength = maxLength;
  }

  /** The lines that a chunk completes; without one, the last line if it has no end. Throws a `ValueError`. */
  read(chunk?: Uint8Array): string[] {
    const lines = this.#decode(chunk).split("\n");
    lines[0] = this.#partial + lines[0];
    if (lines[0].length > this.#maxLength) {
      throw new ValueError(`a line is longer than ${this.#maxLength} characters (shamal.multilang.max.frame.bytes)`);
    }
    this.#partial = chunk !== undefined || lines.at(-1) === "" ? (lines.pop() as string) : "";
    return lines.map((line) => (line.endsWith("\r") ? line.slice(0, -1) : line));
  }

  #decode(chunk: Uint8Array | undefined): string {
    try {
      return this.#decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw new ValueError("the text is not UTF-8. Convert it, for example with iconv");
    }
  }
}
