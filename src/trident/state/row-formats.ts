// How each kind of map state spells a key's value. These are stored formats, whose version is in the batch log.
import { toPlain } from "../../values/admit.ts";
import { encodeJson } from "../../values/json-encode.ts";
import { parseJson } from "../../values/json-parse.ts";
import { type Value, ValueError } from "../../values/value.ts";
import type { Guarantee } from "../contracts.ts";

export interface Stored {
  /** The batch that last wrote it. 0 in a format that does not say. */
  readonly txid: number;
  readonly value: Value;
  /** What an opaque row held before that batch, if anything. */
  readonly previous?: Value | undefined;
}

export interface RowFormat {
  /** The values are JSON text. */
  encode(txid: number, value: string, previous: string | undefined): string;
  decode(text: string): Stored;
}

export const ROW_FORMATS: Readonly<Record<Guarantee, RowFormat>> = {
  "non-transactional": { encode: (_txid, value) => value, decode: (text) => decodeList(`[0,${text}]`) },
  transactional: { encode: (txid, value) => `[${txid},${value}]`, decode: decodeList },
  opaque: {
    encode: (txid, value, previous) =>
      previous === undefined ? `[${txid},${value}]` : `[${txid},${value},${previous}]`,
    decode: decodeList,
  },
};

export function encodeValue(value: Value): string {
  return encodeJson(value, refuseBytes);
}

function decodeList(text: string): Stored {
  const [txid, value, previous] = toPlain(parseJson(text)) as [number, Value, Value?];
  return { txid, value, previous };
}

function refuseBytes(): never {
  throw new ValueError("a value for the state holds bytes, and state is JSON. Use text, such as base64");
}
