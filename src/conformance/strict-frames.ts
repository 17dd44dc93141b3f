import { Buffer, isUtf8 } from "node:buffer";
import { isMessage, type Message } from "../multilang/frames.ts";
import { parseJsonExactly } from "../values/json-parse.ts";
import type { Exact } from "../values/value.ts";
import { Breach } from "./breach.ts";

const END_LINE = /(?:^|\r?\n)end\r?\n/;
const END_LINE_LENGTH = "\r\nend\r\n".length;
/** Not JSON, but both hosts read them. */
const NON_FINITE = /NaN|-?Infinity/g;

/** Cuts a child's stdout into frames. Unlike the host's own reader, it forgives nothing. */
export class FrameSplitter {
  /** One character for each byte. */
  #bytes = "";
  #tail = "";

  /** What has come since the last whole frame. */
  get unfinished(): string {
    return Buffer.from(this.#bytes, "latin1").toString().trim();
  }

  push(chunk: Buffer): Buffer[] {
    const text = chunk.toString("latin1");
    const recent = this.#tail + text;
    this.#tail = recent.slice(-END_LINE_LENGTH);
    this.#bytes += text;
    if (!END_LINE.test(recent)) return [];
    const frames = this.#bytes.split(END_LINE);
    this.#bytes = frames.pop() as string;
    return frames.map((frame) => Buffer.from(frame, "latin1"));
  }
}

export function parseFrame(frame: Buffer): Message {
  if (!isUtf8(frame)) {
    throw new Breach("sent bytes that are not UTF-8", "Its stdout is encoded by the locale. Write UTF-8, or escapes.");
  }
  const text = frame.toString().trim();
  if (text === "") throw new Breach("sent an empty frame", 'It writes the line "end" twice.');
  let value: Exact;
  try {
    JSON.parse(text.replace(NON_FINITE, "0"));
    value = parseJsonExactly(text);
  } catch {
    throw new Breach("sent a frame that is not one JSON text", whyNotJson(text));
  }
  if (isMessage(value)) return value;
  throw new Breach("sent a frame that is not a JSON object", "A message is encoded twice, or a value is sent bare.");
}

function whyNotJson(text: string): string {
  if (!text.startsWith("{") || !text.endsWith("}")) {
    return "Something else prints to stdout, which carries the protocol. Send prints to stderr.";
  }
  return /\}\s*\{/.test(text)
    ? 'A line "end" is missing between two messages, or two threads write at once.'
    : "The JSON is put together by hand, and something in it is not escaped.";
}
