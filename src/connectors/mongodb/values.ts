// Between a tuple's values and BSON's.
import type { Document } from "mongodb";
import { z } from "zod";
import { sourceOf } from "../../values/admit.ts";
import { preview } from "../../values/json-encode.ts";
import { parseNumber } from "../../values/json-parse.ts";
import {
  type Exact,
  ExactNumber,
  entriesOf,
  narrowInteger,
  objectFromEntries,
  ValueError,
} from "../../values/value.ts";
import type { Driver } from "./connection.ts";

export const typesOption = z
  .record(z.string().min(1), z.enum(["objectId", "date"]))
  .default({})
  .describe(
    "Fields of a document that are an `objectId`, given in hex, or a `date`, given in ms or in ISO 8601 (UTC, if it has no offset).",
  );

const MAX_DEPTH = 100;
const INSTANT = z.iso.datetime({ offset: true });

const significantDigits = (text: string) => text.replace(/[eE].*|[-.]/g, "").replace(/^0+|0+$/g, "");

export function toTyped(value: Exact, type: "objectId" | "date" | undefined, driver: Driver): unknown {
  if (type === undefined || value === null) return toBson(value, driver);
  if (type === "objectId") {
    if (typeof value === "string" && /^[\da-f]{24}$/i.test(value)) return new driver.ObjectId(value);
    throw new ValueError(`${preview(value)} is not an ObjectId, which is 24 hex digits`);
  }
  const date = new Date(millisecondsOf(value));
  if (!Number.isNaN(date.getTime())) return date;
  throw new ValueError(`${preview(value)} is not a date in ISO 8601, nor milliseconds since 1970`);
}

/** `Date.parse` alone takes 30 February and junk, and reads a time with no offset in this machine's zone. */
function millisecondsOf(value: Exact): number {
  if (value instanceof ExactNumber) return Number(value.text);
  if (typeof value !== "string") return typeof value === "number" ? value : Number.NaN;
  const text = value.replace(" ", "T");
  const whole = [text, `${text}Z`, `${text}T00:00:00Z`].find((each) => INSTANT.safeParse(each).success);
  return Date.parse(whole ?? "");
}

function toBson(value: Exact, driver: Driver, depth = 1): unknown {
  if (typeof value === "string") return wellFormed(value);
  // Past 32 bits, the driver would make a whole number a double.
  if (typeof value === "number") return Number.isSafeInteger(value) && (value | 0) !== value ? BigInt(value) : value;
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? value : decimalOf(String(value), driver);
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  if (value instanceof ExactNumber) {
    const number = Number(value.text);
    const fits = significantDigits(String(number)) === significantDigits(value.text);
    return fits ? new driver.Double(number) : decimalOf(value.text, driver);
  }
  // Far past its limit, the server would refuse the whole batch.
  if (depth >= MAX_DEPTH) throw new ValueError(`it is nested deeper than the ${MAX_DEPTH} levels that MongoDB takes`);
  const exact = (sourceOf(value) ?? value) as object;
  if (Array.isArray(exact)) return exact.map((item) => toBson(item, driver, depth + 1));
  // A Map keeps the order of its keys, and none of them, such as `_bsontype`, means anything to the driver.
  return new Map(entriesOf(exact).map(([key, item]) => [keyOf(key), toBson(item, driver, depth + 1)]));
}

function wellFormed(text: string): string {
  if (text.isWellFormed()) return text;
  throw new ValueError(`${preview(text)} holds half a surrogate pair, which MongoDB's text cannot`);
}

function keyOf(key: string): string {
  if (key.includes("\0")) throw new ValueError(`the key ${preview(key)} holds NUL, which MongoDB's keys cannot`);
  return wellFormed(key);
}

function decimalOf(text: string, { Decimal128 }: Driver): unknown {
  try {
    return Decimal128.fromString(text);
  } catch {
    throw new ValueError(`the number ${text} does not fit MongoDB's decimal of 34 digits. Emit it as text`);
  }
}

/** For what was read with `promoteValues: false`, in which a number keeps its type. */
export function fromBson(value: unknown, driver: Driver): Exact {
  if (typeof value !== "object" || value === null) return (value ?? null) as Exact;
  if (Array.isArray(value)) return value.map((item) => fromBson(item, driver));
  if (Object.getPrototypeOf(value) === Object.prototype)
    return objectFromEntries(Object.entries(value).map(([key, item]) => [key, fromBson(item, driver)]));
  if (value instanceof driver.Int32) return value.value;
  if (value instanceof driver.Long) return narrowInteger(value.toBigInt());
  if (value instanceof driver.Double)
    return Number.isSafeInteger(value.value) && !Object.is(value.value, -0)
      ? new ExactNumber(`${value.value}.0`)
      : value.value;
  if (value instanceof driver.Decimal128) return /\d/.test(`${value}`) ? parseNumber(`${value}`) : Number(`${value}`);
  if (value instanceof Date || value instanceof driver.ObjectId || value instanceof driver.UUID) return value.toJSON();
  if (value instanceof driver.Binary) return new Uint8Array(value.value());
  if (value instanceof driver.DBRef) return fromBson({ ...value.toJSON() }, driver);
  return driver.BSON.EJSON.serialize(value) as Document;
}
