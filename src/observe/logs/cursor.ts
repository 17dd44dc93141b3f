import { Buffer } from "node:buffer";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { ExplainedError } from "../../engine/errors.ts";
import type { LogScan } from "./scan.ts";

const MAX_CURSOR_BYTES = 2 ** 20;

export type Cursor = Pick<LogScan, "from" | "atMs">;

export class BadLogQuery extends ExplainedError {}

/** Compressed, so that the positions in hundreds of logs fit in a URL. */
export function encodeCursor({ atMs, from }: Cursor): string {
  return deflateRawSync(JSON.stringify([atMs, from])).toString("base64url");
}

export function decodeCursor(text: string): Cursor {
  try {
    const json = inflateRawSync(Buffer.from(text, "base64url"), { maxOutputLength: MAX_CURSOR_BYTES });
    const [atMs, from] = JSON.parse(json.toString());
    if (Number.isFinite(atMs) && Object.values(from).every((each) => typeof each === "string")) return { atMs, from };
  } catch {
    // Refused below.
  }
  throw new BadLogQuery('that is not a place in the logs. Give the "newer" or "older" of an earlier page.');
}
