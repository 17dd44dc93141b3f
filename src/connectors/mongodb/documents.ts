// What the bolts share: which documents a tuple stands for.
import type { Db, Document } from "mongodb";
import { z } from "zod";
import type { AnyTuple } from "../../topology/component.ts";
import { describe } from "../../topology/describe.ts";
import { weigh } from "../../values/admit.ts";
import { ValueError } from "../../values/value.ts";
import { exactField } from "../shared/encode.ts";
import { type FieldMap, fieldMapOption } from "../shared/field-map.ts";
import type { Caller } from "../shared/link.ts";
import { collectionOption, type Driver } from "./connection.ts";
import { toTyped, typesOption } from "./values.ts";

/** A document takes 16 MiB, and a command needs a little room round it. */
const MAX_BYTES = 2 ** 24 - 2 ** 14;
/** No value has more bytes in BSON than this many times its weight. */
const BYTES_PER_WEIGHT = 3;

/** No part of it is empty or an operator. */
export const PATH = /^[^$.\0][^.\0]*(\.[^$.\0][^.\0]*)*$/;
export const PATH_RULE = "names in a document, such as user or user.id, none of which begins with $";

export const pathsOption = fieldMapOption.superRefine((mapped, context) => {
  for (const [input] of mapped) if (!PATH.test(input)) context.addIssue({ code: "custom", input, message: PATH_RULE });
});

export const keyOptions = z.strictObject({
  collection: collectionOption.describe("The collection."),
  key: pathsOption.describe("The fields that a document must equal, or a map from its names to those fields."),
  types: typesOption,
});

type KeyOptions = z.output<typeof keyOptions>;

/** A Map, for a name such as `__proto__`. */
export function documentOf(tuple: AnyTuple, mapped: FieldMap, { types }: KeyOptions, driver: Driver) {
  const typeOf = (name: string) => (Object.hasOwn(types, name) ? types[name] : undefined);
  return new Map(mapped.map(([name, field]) => [name, toTyped(exactField(tuple, field), typeOf(name), driver)]));
}

/** Undefined if part of the key is null, which would match every document that lacks the field. */
export function filterOf(tuple: AnyTuple, options: KeyOptions, driver: Driver): Document | undefined {
  const parts = [...documentOf(tuple, options.key, options, driver)];
  if (parts.some(([, value]) => value === null)) return undefined;
  // Under `$eq`, a value such as {"$ne": null} is no operator.
  return Object.fromEntries(parts.map(([name, value]) => [name, { $eq: value }]));
}

/** The driver would refuse all that is sent with it. */
export function checkSize(request: Document, tuple: AnyTuple, { BSON }: Driver): void {
  if (weigh(tuple.values) * BYTES_PER_WEIGHT < MAX_BYTES) return;
  const bytes = BSON.calculateObjectSize(request);
  if (bytes > MAX_BYTES) throw new ValueError(`it takes ${bytes} bytes, and MongoDB takes 16 MiB in a document`);
}

export async function collectionNames(db: Db): Promise<string[]> {
  const all = await db.listCollections({}, { nameOnly: true, authorizedCollections: true }).toArray();
  return all.map(({ name }) => name);
}

/** `isUnique` asks for an index that also keeps two tasks from making the same document. */
export async function warnOfNoIndex(db: Db, { collection, key }: KeyOptions, isUnique: boolean, { log }: Caller) {
  const names = key.map(([name]) => name);
  if (names.includes("_id")) return;
  // A view, a collection that is yet to be made, or a user who may not ask.
  const indexes = await db
    .collection(collection)
    .indexes()
    .catch((error) => (error.code === 26 ? [] : undefined));
  if (!indexes || indexes.some((index) => names.includes(Object.keys(index.key)[0] as string))) return;
  const spec = JSON.stringify(Object.fromEntries(names.map((name) => [name, 1])));
  const fix = `db.getCollection(${JSON.stringify(collection)}).createIndex(${spec}${isUnique ? ", {unique: true}" : ""})`;
  log.warn(
    `the collection ${describe(collection)} has no index on the key, so each tuple reads all of it. Run: ${fix}`,
  );
}
