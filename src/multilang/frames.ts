import type { Buffer } from "node:buffer";
import type { EngineTuple } from "../engine/tuple.ts";
import type { Exact } from "../values/value.ts";

/** One message from a child. */
export type Message = { readonly [key: string]: Exact | undefined };

export interface FrameSink {
  message(message: Message): void;
  /** A line that was printed to stdout and is no part of a frame. */
  stray(text: string): void;
}

export interface FrameLimits {
  readonly maxBytes: number;
  /** Of a value. */
  readonly maxDepth: number;
}

/** How deep a value lies in a batch: the message, its items, an emit, the tuple. */
export const ENVELOPE_DEPTH = 4;

/** Text without a line end or a frame in it is logged once it is this long. */
export const MAX_STRAY_LENGTH = 64 * 1024;

/** Takes a child's stdout in chunks split anywhere. A chunk is not kept, so its memory may be reused. */
export interface FrameReader {
  /** Throws a `ProtocolError` if the stream cannot be followed any further. */
  push(chunk: Buffer): void;
  end(): void;
}

/** Collects frames for one write. A method that throws a `ValueError` has added nothing. */
export interface FrameWriter {
  message(message: Exact): void;
  tuple(id: number, tuple: EngineTuple): void;
  taskIds(taskIds: readonly number[]): void;
  /** What has been collected, or undefined if nothing has. */
  take(): string | Uint8Array | undefined;
}

/** A child's output that cannot be understood. The message completes the sentence "The child ...". */
export class ProtocolError extends Error {
  override name = "ProtocolError";
}

export function frameTooLarge({ maxBytes }: FrameLimits): ProtocolError {
  return new ProtocolError(
    `sent a message of more than ${maxBytes} bytes. Emit smaller tuples, or raise shamal.multilang.max.frame.bytes`,
  );
}

export function isMessage(value: Exact | undefined): value is Exact & Message {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
