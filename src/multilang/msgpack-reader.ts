import { Buffer } from "node:buffer";
import { decodeMsgpack, readMsgpackHeader } from "../values/msgpack-decode.ts";
import { ValueError } from "../values/value.ts";
import {
  ENVELOPE_DEPTH,
  type FrameLimits,
  type FrameReader,
  type FrameSink,
  frameTooLarge,
  isMessage,
  ProtocolError,
} from "./frames.ts";
import { LineSplitter } from "./line-splitter.ts";

const INITIAL_BYTES = 64 * 1024;
const FIRST_KEYS = "command pid id tuple anchors stream task need_task_ids msg level name params"
  .split(" ")
  .map((key) => Buffer.from([0xa0 | key.length, ...Buffer.from(key)]));

/**
 * Reads msgpack maps that stand back to back. Nothing delimits them, so a frame is recognised by a small map
 * whose first key is one of the protocol's. Bytes between frames are the child's own prints.
 */
export class MsgpackFrameReader implements FrameReader {
  readonly #sink: FrameSink;
  readonly #limits: FrameLimits;
  readonly #prints: LineSplitter;
  #bytes = Buffer.allocUnsafe(INITIAL_BYTES);
  #start = 0;
  #end = 0;
  /** How far the current frame has been followed, and how many values it still lacks: none between frames. */
  #scanned = 0;
  #missing = 0;

  constructor(sink: FrameSink, limits: FrameLimits) {
    this.#sink = sink;
    this.#limits = limits;
    this.#prints = new LineSplitter((line) => sink.stray(line));
  }

  push(chunk: Buffer): void {
    this.#append(chunk);
    try {
      while ((this.#missing > 0 || this.#scanned > 0 || this.#seekFrame()) && this.#scanFrame()) this.#emitFrame();
    } catch (error) {
      throw error instanceof ValueError
        ? new ProtocolError(`sent a message that cannot be read: ${error.message}`)
        : error;
    }
  }

  end(): void {
    if (this.#missing === 0 && this.#scanned === 0) this.#prints.push(this.#bytes.subarray(this.#start, this.#end));
    this.#start = this.#end;
    this.#prints.end();
  }

  #append(chunk: Buffer): void {
    if (this.#end + chunk.length > this.#bytes.length) {
      const kept = this.#bytes.subarray(this.#start, this.#end);
      this.#bytes = Buffer.allocUnsafe(Math.max(INITIAL_BYTES, 2 * (kept.length + chunk.length)));
      this.#end = kept.copy(this.#bytes);
      this.#start = 0;
    }
    this.#end += chunk.copy(this.#bytes, this.#end);
  }

  #seekFrame(): boolean {
    let at = this.#start;
    let match: "yes" | "no" | "maybe" = "no";
    for (; at < this.#end; at++) {
      match = this.#startsFrame(at);
      if (match !== "no") break;
    }
    if (at > this.#start) this.#prints.push(this.#bytes.subarray(this.#start, at));
    this.#start = at;
    if (match !== "yes") return false;
    this.#prints.end();
    this.#missing = 1;
    return true;
  }

  #startsFrame(at: number): "yes" | "no" | "maybe" {
    const marker = this.#bytes[at] as number;
    if (marker <= 0x80 || marker > 0x8f) return "no";
    for (const key of FIRST_KEYS) {
      const available = Math.min(key.length, this.#end - at - 1);
      // Not by Buffer's `compare`, whose ranges Deno checks against the wrong buffer.
      let same = 0;
      while (same < available && key[same] === this.#bytes[at + 1 + same]) same++;
      if (same === available) return available === key.length ? "yes" : "maybe";
    }
    return "no";
  }

  #scanFrame(): boolean {
    while (this.#missing > 0) {
      const header = readMsgpackHeader(this.#bytes, this.#start + this.#scanned, this.#end);
      if (!header) return false;
      const { kind, size, length } = header;
      const children = kind === "array" ? length : kind === "map" ? 2 * length : undefined;
      this.#missing += (children ?? 0) - 1;
      this.#scanned += size + (children === undefined ? length : 0);
      if (this.#scanned + this.#missing > this.#limits.maxBytes) throw frameTooLarge(this.#limits);
    }
    return this.#start + this.#scanned <= this.#end;
  }

  #emitFrame(): void {
    const frame = this.#bytes.subarray(this.#start, this.#start + this.#scanned);
    this.#start += this.#scanned;
    this.#scanned = 0;
    const message = decodeMsgpack(frame, this.#limits.maxDepth + ENVELOPE_DEPTH);
    if (!isMessage(message)) throw new ProtocolError("sent a message with a number as a key");
    this.#sink.message(message);
  }
}
