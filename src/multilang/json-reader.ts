import type { Buffer } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import { shorten } from "../values/json-encode.ts";
import { isEscaped, parseJson } from "../values/json-parse.ts";
import { parseFlatBatch } from "./flat-batch.ts";
import {
  ENVELOPE_DEPTH,
  type FrameLimits,
  type FrameReader,
  type FrameSink,
  frameTooLarge,
  isMessage,
  MAX_STRAY_LENGTH,
  type Message,
  ProtocolError,
} from "./frames.ts";

const NAMES_A_MESSAGE = /["'](command|pid)["']/;
/** Half of all that a plain bolt sends. `JSON.parse` would also intern each id, which costs more than the rest. */
const ACK_FRAME = /\{"command": ?"ack", ?"id": ?"(\d+)"\}\nend\n/y;
const END_LINE = "\nend\n";

/**
 * Reads JSON frames, each ended by a line `end`, out of a stream that the child's own prints also go to.
 * Lines are gathered into a block while they could be one JSON text; a frame is the last message before `end`.
 */
export class JsonFrameReader implements FrameReader {
  readonly #sink: FrameSink;
  readonly #limits: FrameLimits;
  readonly #decoder = new StringDecoder("utf8");
  #partialLine = "";
  #partialHasBrace = false;
  #block = "";
  #blockLastLine = "";
  /** An earlier block that is the frame if only prints stand between it and `end`. */
  #candidate = "";

  constructor(sink: FrameSink, limits: FrameLimits) {
    this.#sink = sink;
    this.#limits = limits;
  }

  push(chunk: Buffer): void {
    const text = this.#decoder.write(chunk);
    let start = 0;
    for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", start)) {
      if (this.#takeWholeFrame(text, start, end)) {
        start = end + END_LINE.length;
      } else {
        const line = this.#partialLine + text.slice(start, end);
        this.#partialLine = "";
        this.#partialHasBrace = false;
        start = end + 1;
        this.#line(line);
      }
    }
    if (start < text.length) this.#keepPartial(text.slice(start));
  }

  end(): void {
    for (const text of [this.#candidate, this.#block, this.#partialLine + this.#decoder.end()]) this.#stray(text);
    this.#candidate = this.#block = this.#partialLine = "";
  }

  /** The usual case, in short: one line of JSON and its `end`, with nothing gathered before it. */
  #takeWholeFrame(text: string, start: number, end: number): boolean {
    const alone = this.#partialLine === "" && this.#block === "" && this.#candidate === "";
    if (!alone || text[start] !== "{" || !text.startsWith(END_LINE, end)) return false;
    this.#checkSize(end - start);
    ACK_FRAME.lastIndex = start;
    const ack = ACK_FRAME.exec(text);
    if (ack) this.#sink.message({ command: "ack", id: ack[1] });
    else this.#takeFrame(text.slice(start, end));
    return true;
  }

  #keepPartial(text: string): void {
    this.#partialLine += text;
    this.#partialHasBrace ||= text.includes("{");
    if (this.#partialHasBrace || this.#block !== "") {
      // Allows for the `end` line of a frame that is just within the limit.
      this.#checkSize(this.#partialLine.length + this.#block.length - "end\r".length);
    } else if (this.#partialLine.length > MAX_STRAY_LENGTH) {
      this.#stray(this.#partialLine);
      this.#partialLine = "";
    }
  }

  #line(line: string): void {
    const trimmed = line.trim();
    if (trimmed === "") return;
    if (trimmed === "end") {
      this.#endFrame();
    } else if (this.#block !== "" && continuesJson(this.#blockLastLine, trimmed)) {
      this.#extendBlock(`\n${line}`, trimmed);
    } else {
      this.#shelveBlock();
      if (trimmed.includes("{")) this.#extendBlock(line, trimmed);
      else this.#stray(line);
    }
  }

  #extendBlock(text: string, trimmedLine: string): void {
    this.#block += text;
    this.#blockLastLine = trimmedLine;
    this.#checkSize(this.#block.length);
  }

  #shelveBlock(): void {
    const block = this.#block;
    if (block === "") return;
    this.#block = "";
    if (!NAMES_A_MESSAGE.test(block)) {
      this.#stray(block);
      return;
    }
    this.#stray(this.#candidate);
    this.#candidate = block;
  }

  #endFrame(): void {
    if (this.#candidate !== "") this.#shelveBlock();
    const text = this.#block || this.#candidate;
    this.#block = this.#candidate = "";
    this.#takeFrame(text);
  }

  #takeFrame(text: string): void {
    const whole = parseFlatBatch(text) ?? this.#parse(text);
    if (whole instanceof Error) this.#salvage(text, whole);
    else this.#sink.message(whole);
  }

  /** Finds the frame in a block that has prints glued to it. */
  #salvage(text: string, error: Error): void {
    const end = text.lastIndexOf("}") + 1;
    const start = matchingBrace(text, end - 1);
    const inner = start === -1 || end - start === text.length ? error : this.#parse(text.slice(start, end));
    if (!(inner instanceof Error)) {
      this.#stray(text.slice(0, start));
      this.#stray(text.slice(end));
      this.#sink.message(inner);
    } else if (NAMES_A_MESSAGE.test(text) && error !== NOT_A_MESSAGE) {
      throw new ProtocolError(`sent a message that cannot be read (${error.message}): ${shorten(text.trim(), 300)}`);
    } else {
      this.#stray(`${text}\nend`);
    }
  }

  #parse(text: string): Message | Error {
    try {
      const value = parseJson(text, this.#limits.maxDepth + ENVELOPE_DEPTH);
      return isMessage(value) && (value.command !== undefined || value.pid !== undefined) ? value : NOT_A_MESSAGE;
    } catch (error) {
      return error as Error;
    }
  }

  #checkSize(length: number): void {
    if (length > this.#limits.maxBytes) throw frameTooLarge(this.#limits);
  }

  #stray(text: string): void {
    for (const line of text.split("\n")) if (line.trim() !== "") this.#sink.stray(line.trimEnd());
  }
}

const NOT_A_MESSAGE = new Error("it has no command");

/** A line break can be inside a JSON text only next to its punctuation. */
function continuesJson(previous: string, next: string): boolean {
  return "{[,:".includes(previous.at(-1) as string) || "}],:".includes(next[0] as string);
}

/** The opening brace for the one at `close`. Reading backwards, nothing that was printed in front can mislead. */
function matchingBrace(text: string, close: number): number {
  let depth = 0;
  let inString = false;
  for (let at = close; at >= 0; at--) {
    const char = text[at];
    if (char === '"' && !isEscaped(text, at)) inString = !inString;
    else if (!inString && char === "}") depth++;
    else if (!inString && char === "{" && --depth === 0) return at;
  }
  return -1;
}
