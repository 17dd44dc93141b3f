import type { Buffer } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import { MAX_STRAY_LENGTH } from "./frames.ts";

/** Splits printed text into lines. Unlike `readline`, it does not keep an endless line in memory. */
export class LineSplitter {
  readonly #decoder = new StringDecoder("utf8");
  readonly #onLine: (line: string) => void;
  #partial = "";

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  push(chunk: Buffer): void {
    const lines = this.#decoder.write(chunk).split("\n");
    lines[0] = this.#partial + lines[0];
    this.#partial = (lines.at(-1) as string).length > MAX_STRAY_LENGTH ? "" : (lines.pop() as string);
    for (const line of lines) this.#pass(line);
  }

  end(): void {
    this.#pass(this.#partial + this.#decoder.end());
    this.#partial = "";
  }

  #pass(line: string): void {
    const text = line.trimEnd();
    if (text !== "") this.#onLine(text);
  }
}
