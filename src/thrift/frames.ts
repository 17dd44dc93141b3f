// Framed transport: each message follows its length, in four bytes.
import { Buffer } from "node:buffer";
import { binary, encode } from "./types.ts";
import { ThriftError } from "./wire.ts";

const PREFIX_BYTES = 4;

/** Most often it means that the peer speaks another protocol, which `prefix` can tell. */
export class OversizedFrameError extends ThriftError {
  readonly prefix: Buffer;

  constructor(prefix: Buffer, maxBytes: number) {
    super(`a frame claims ${prefix.readUInt32BE()} bytes, and the limit is ${maxBytes}`);
    this.prefix = prefix;
  }
}

export function frame(message: Uint8Array): Uint8Array {
  return encode(binary, message);
}

/** The messages in a stream. One that is cut short by the stream's end is dropped. The limit may change between them. */
export async function* readFrames(
  chunks: AsyncIterable<Uint8Array>,
  limit: number | (() => number),
): AsyncGenerator<Buffer, void> {
  const maxBytes = typeof limit === "number" ? () => limit : limit;
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  let neededBytes = PREFIX_BYTES;
  for await (const chunk of chunks) {
    held.push(chunk);
    heldBytes += chunk.length;
    if (heldBytes < neededBytes) continue;
    let bytes = Buffer.concat(held);
    for (neededBytes = wholeLength(bytes, maxBytes()); bytes.length >= neededBytes; ) {
      yield bytes.subarray(PREFIX_BYTES, neededBytes);
      bytes = bytes.subarray(neededBytes);
      neededBytes = wholeLength(bytes, maxBytes());
    }
    held = [bytes];
    heldBytes = bytes.length;
  }
}

/** The length of the frame that `bytes` begin, prefix included, as far as they tell. */
function wholeLength(bytes: Buffer, maxBytes: number): number {
  if (bytes.length < PREFIX_BYTES) return PREFIX_BYTES;
  const length = bytes.readUInt32BE();
  if (length > maxBytes) throw new OversizedFrameError(bytes.subarray(0, PREFIX_BYTES), maxBytes);
  return PREFIX_BYTES + length;
}
