import { Buffer } from "node:buffer";
import { sourceOf } from "../values/admit.ts";
import { type Entry, type Exact, ExactNumber, entriesOf, objectFromEntries, survivesJson } from "../values/value.ts";

/** The part of msgpack that msgpackr carries unaltered. */
export type Wire = null | boolean | number | string | Uint8Array | readonly Wire[];

// What it would alter travels as a list that starts with one of these.
const [LIST, OBJECT, BIG_INTEGER, SPELT_NUMBER, ODD_FLOAT, ODD_TEXT] = [0, 1, 2, 3, 4, 5];

export function toWire(value: Exact): Wire {
  if (typeof value === "string") return value.isWellFormed() ? value : [ODD_TEXT, Buffer.from(value, "utf16le")];
  if (typeof value === "number")
    return survivesJson(value) ? value : [ODD_FLOAT, Object.is(value, -0) ? "-0" : `${value}`];
  if (typeof value === "bigint") return [BIG_INTEGER, `${value}`];
  if (typeof value === "boolean" || value === null || value instanceof Uint8Array) return value;
  if (value instanceof ExactNumber) return [SPELT_NUMBER, value.text];
  const source = (sourceOf(value) ?? value) as object;
  if (Array.isArray(source)) return [LIST, source.map(toWire)];
  return [OBJECT, entriesOf(source).map(([key, item]) => [toWire(key), toWire(item)])];
}

export function fromWire(wire: Wire): Exact {
  if (typeof wire !== "object" || wire === null) return wire;
  // A copy, or one small value would keep its whole batch alive.
  if (wire instanceof Uint8Array) return new Uint8Array(wire);
  const [kind, content] = wire;
  switch (kind) {
    case LIST:
      return (content as Wire[]).map(fromWire);
    case OBJECT:
      return objectFromEntries((content as Wire[][]).map((entry) => entry.map(fromWire) as unknown as Entry));
    case BIG_INTEGER:
      return BigInt(content as string);
    case SPELT_NUMBER:
      return new ExactNumber(content as string);
    case ODD_FLOAT:
      return Number(content);
    case ODD_TEXT:
      return Buffer.from(content as Uint8Array).toString("utf16le");
    default:
      throw new RangeError(`a value of the unknown kind ${kind}`);
  }
}
