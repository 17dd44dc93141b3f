// A recording is JSON lines: a header, then one entry for each input of one child process, oldest first.

import { Buffer } from "node:buffer";
import type { EngineTuple } from "../../engine/tuple.ts";
import { maskValue } from "../../secrets/mask.ts";
import type { ShellSpec } from "../../topology/spec.ts";
import { encodeJson } from "../../values/json-encode.ts";
import { parseJson } from "../../values/json-parse.ts";
import { decodeMsgpack } from "../../values/msgpack-decode.ts";
import { encodeMsgpack } from "../../values/msgpack-encode.ts";
import { type Exact, HIGHEST_MAX_DEPTH, ValueError } from "../../values/value.ts";
import { ENVELOPE_DEPTH, isMessage, type Message } from "../frames.ts";
import type { Introduction } from "../handshake.ts";

const RECORDING_VERSION = 1;
const MAX_DEPTH = HIGHEST_MAX_DEPTH + ENVELOPE_DEPTH;

export interface Header extends Introduction, Pick<ShellSpec, "command" | "env"> {
  readonly role: "spout" | "bolt";
  readonly cwd: string;
}

export type Entry = TupleEntry | SpoutEntry;

export interface TupleEntry {
  readonly comp: string;
  readonly stream: string;
  readonly task: number;
  readonly tuple: readonly Exact[];
}

/** A spout's input is its verdicts, each of which came `after` that many emits. The last entry has no verdict. */
export interface SpoutEntry {
  readonly after: number;
  readonly verdict?: "ack" | "fail";
  readonly id?: Exact;
}

export function headerLine(header: Header): string {
  return `${encodeJson({ recording: RECORDING_VERSION, ...header })}\n`;
}

export function tupleLine({ component, stream, task, values }: EngineTuple): string {
  return entryLine({ comp: component, stream, task, tuple: maskValue(values) });
}

/** An entry that holds bytes, which JSON cannot, is kept as msgpack in base64. */
export function entryLine(entry: Entry): string {
  try {
    return `${encodeJson(entry as unknown as Exact)}\n`;
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return `{"msgpack":"${Buffer.from(encodeMsgpack(entry as unknown as Exact)).toString("base64")}"}\n`;
  }
}

export function parseHeader(line: string | undefined): Header {
  const header = parseLine(line ?? "");
  if (typeof header?.recording === "number" && header.recording > RECORDING_VERSION) {
    throw new ValueError(
      `it has format version ${header.recording}, and this Shamal reads ${RECORDING_VERSION}. Upgrade Shamal`,
    );
  }
  const { recording, role, command, cwd, conf, context } = header ?? {};
  const isCommand = Array.isArray(command) && command.length > 0 && command.every((word) => typeof word === "string");
  const named = isCommand && typeof cwd === "string";
  if (recording && (role === "bolt" || role === "spout") && named && isMessage(conf) && isMessage(context)) {
    return header as unknown as Header;
  }
  throw new ValueError("it is not a recording. Name one of the files that shamal run --record writes");
}

export function parseEntry(line: string, role: Header["role"]): Entry {
  const entry = parseLine(line);
  const { comp, stream, task, tuple, after, verdict } = entry ?? {};
  const isTuple =
    typeof comp === "string" && typeof stream === "string" && typeof task === "number" && Array.isArray(tuple);
  const isVerdict = typeof after === "number" && (verdict === undefined || verdict === "ack" || verdict === "fail");
  if (role === "bolt" ? isTuple : isVerdict) return entry as unknown as Entry;
  throw new ValueError(
    `it is not a recorded ${role === "bolt" ? "tuple, with comp, stream, task and tuple" : 'verdict, with after, "ack" or "fail", and id'}`,
  );
}

function parseLine(line: string): Message | undefined {
  try {
    const parsed = parseJson(line, MAX_DEPTH);
    const packed = isMessage(parsed) ? parsed.msgpack : undefined;
    const value = typeof packed === "string" ? decodeMsgpack(Buffer.from(packed, "base64"), MAX_DEPTH) : parsed;
    return isMessage(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
