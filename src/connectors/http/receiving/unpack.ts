// From a body as it was sent to plain bytes. Each function throws a `Refusal`.
import { Buffer } from "node:buffer";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import { describe } from "../../../topology/describe.ts";
import { reasonOf } from "../../shared/retry.ts";
import type { SpoutOptions } from "./options.ts";
import { Refusal } from "./reply.ts";

const UNPACKERS = new Map([
  ...["gzip", "x-gzip", "deflate"].map((name) => [name, unzipSync] as const),
  ["br", brotliDecompressSync],
]);

export function tooLarge(maxBodyBytes: number): Refusal {
  return new Refusal(413, `the body is larger than ${maxBodyBytes} bytes. Send less at a time, or raise maxBodyBytes`);
}

export function unpacked(body: Buffer, header: string | undefined, { format, maxBodyBytes }: SpoutOptions): Buffer {
  // A packed file is often posted with no header. No text begins so.
  const isGzip = format !== "bytes" && body[0] === 0x1f && body[1] === 0x8b;
  const encoding = header?.trim().toLowerCase() || (isGzip ? "gzip" : "identity");
  if (encoding === "identity" || body.length === 0) return body;
  const unpack = UNPACKERS.get(encoding);
  if (!unpack) throw new Refusal(415, `its Content-Encoding is ${describe(header)}. Use gzip, deflate, br or none`);
  try {
    return unpack(body, { maxOutputLength: maxBodyBytes });
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(maxBodyBytes);
    throw new Refusal(400, `the body cannot be unpacked as ${encoding}: ${reasonOf(error)}`);
  }
}

/** As UTF-8, without a byte order mark. */
export function transcoded(body: Buffer, contentType: string): Buffer {
  const charset = /;\s*charset="?([^\s";]+)/.exec(contentType)?.[1] ?? "utf-8";
  if (/^utf-?8$/.test(charset))
    return body[0] === 0xef && body[1] === 0xbb && body[2] === 0xbf ? body.subarray(3) : body;
  // Java writes UTF-16 with the high byte first, and a mark that says so.
  const label = charset === "utf-16" && body[0] === 0xfe ? "utf-16be" : charset;
  try {
    // In one piece, Node 20 reads windows-1252 as Latin-1.
    const decoder = new TextDecoder(label, { fatal: true });
    return Buffer.from(decoder.decode(body, { stream: true }) + decoder.decode());
  } catch {
    throw new Refusal(415, `the body cannot be read in the charset ${describe(charset)}. Send UTF-8`);
  }
}
