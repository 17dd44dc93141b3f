import type { Buffer } from "node:buffer";
import { encodeJson, floatText } from "./json-encode.ts";
import { parseNumber } from "./json-parse.ts";
import { type Entry, type Exact, narrowInteger, objectFromEntries, TooDeepError, ValueError } from "./value.ts";

type Kind = "constant" | "uint" | "int" | "float" | "string" | "bytes" | "array" | "map";

/** The start of one value: `size` bytes of header, then `length` bytes, items or entries. */
export interface MsgpackHeader {
  readonly kind: Kind;
  readonly size: number;
  readonly length: number;
}

/** By marker from 0xc4: the kind, and the width of the number or of the length that follows. */
// biome-ignore format: one row for each kind
const WIDE: readonly (readonly [Kind, number] | undefined)[] = [
  ["bytes", 1], ["bytes", 2], ["bytes", 4],
  undefined, undefined, undefined,
  ["float", 4], ["float", 8],
  ["uint", 1], ["uint", 2], ["uint", 4], ["uint", 8],
  ["int", 1], ["int", 2], ["int", 4], ["int", 8],
  undefined, undefined, undefined, undefined, undefined,
  ["string", 1], ["string", 2], ["string", 4],
  ["array", 2], ["array", 4],
  ["map", 2], ["map", 4],
];

/** The header at `at`, or undefined if it runs past `end`. */
export function readMsgpackHeader(bytes: Buffer, at: number, end: number): MsgpackHeader | undefined {
  if (at >= end) return undefined;
  const marker = bytes[at] as number;
  if (marker < 0x80 || marker >= 0xe0) return { kind: "int", size: 0, length: 1 };
  if (marker < 0x90) return { kind: "map", size: 1, length: marker & 0x0f };
  if (marker < 0xa0) return { kind: "array", size: 1, length: marker & 0x0f };
  if (marker < 0xc0) return { kind: "string", size: 1, length: marker & 0x1f };
  if (marker < 0xc4 && marker !== 0xc1) return { kind: "constant", size: 0, length: 1 };
  const wide = WIDE[marker - 0xc4];
  if (!wide) throw new ValueError(`the msgpack type 0x${marker.toString(16)} is an extension, which no tuple can hold`);
  const [kind, width] = wide;
  if (kind === "float" || kind === "uint" || kind === "int") return { kind, size: 1, length: width };
  return at + 1 + width > end ? undefined : { kind, size: 1 + width, length: bytes.readUIntBE(at + 1, width) };
}

/** Decodes one whole value, keeping a float such as `1.0` apart from an integer. */
export function decodeMsgpack(bytes: Buffer, maxDepth: number): Exact {
  let at = 0;

  function value(depthLeft: number): Exact {
    const { kind, size, length } = readMsgpackHeader(bytes, at, bytes.length) as MsgpackHeader;
    at += size;
    if (kind !== "array" && kind !== "map") {
      at += length;
      return scalar(bytes, kind, at - length, length);
    }
    if (depthLeft === 0) throw new TooDeepError();
    const item = () => value(depthLeft - 1);
    if (kind === "array") return Array.from({ length }, item);
    return objectFromEntries(Array.from({ length }, (): Entry => [keyText(item()), item()]));
  }

  return value(maxDepth);
}

function scalar(bytes: Buffer, kind: Kind, at: number, length: number): Exact {
  switch (kind) {
    case "string":
      return bytes.toString("utf8", at, at + length);
    case "bytes":
      return new Uint8Array(bytes.subarray(at, at + length));
    case "uint":
      return length === 8 ? narrowInteger(bytes.readBigUInt64BE(at)) : bytes.readUIntBE(at, length);
    case "int":
      return length === 8 ? narrowInteger(bytes.readBigInt64BE(at)) : bytes.readIntBE(at, length);
    case "float": {
      const float = length === 8 ? bytes.readDoubleBE(at) : bytes.readFloatBE(at);
      return Number.isFinite(float) ? parseNumber(floatText(float)) : float;
    }
    default:
      return bytes[at] === 0xc0 ? null : bytes[at] === 0xc3;
  }
}

/** Other keys become text, as they do when Python writes JSON. */
function keyText(key: Exact): string {
  return typeof key === "string" ? key : encodeJson(key, refuseKey);
}

function refuseKey(): never {
  throw new ValueError("a map has bytes as a key; keys must be text");
}
