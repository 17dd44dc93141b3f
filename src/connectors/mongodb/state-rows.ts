// How the store keeps its rows as documents. This is a stored format.
import type { Collection } from "mongodb";
import { type DatabaseRow, type Place, ROWS_PER_PAGE, type Rows } from "../shared/database-table.ts";
import type { Caller } from "../shared/link.ts";
import { refusalsOf } from "./bulk.ts";
import type { MongoLink } from "./connection.ts";

const DUPLICATE_KEY = 11_000;
const LAST_DATE_MS = 8.64e15;

interface Stored {
  /** `TABLE:PARTITION:ID` */
  readonly _id: string;
  /** If it is not the id. */
  readonly key?: string;
  readonly value: string | null;
  readonly stamp: number;
  /** The server clears the document out soon after. */
  readonly expires?: Date;
}

export function stateRows(link: MongoLink, caller: Caller, collection: string, name: string): Rows {
  const run = <T>(verb: string, use: (documents: Collection<Stored>) => Promise<T>) =>
    link.run(`${verb} ${name} in`, caller, (db) => use(db.collection(collection, { readPreference: "primary" })));
  const idOf = ({ partition, id }: Place) => `${name}:${partition}:${id}`;
  const bodyOf = ({ id, key, value, expiresMs }: DatabaseRow, stamp: number) => ({
    ...(key !== id && { key }),
    ...{ value, stamp },
    ...(expiresMs !== null && { expires: new Date(Math.min(expiresMs, LAST_DATE_MS)) }),
  });
  const parse = ({ _id, key, value, expires }: Stored): DatabaseRow => {
    const colon = _id.indexOf(":", name.length + 1);
    const [partition, id] = [Number(_id.slice(name.length + 1, colon)), _id.slice(colon + 1)];
    return { partition, id, key: key ?? id, value, expiresMs: expires?.getTime() ?? null };
  };
  return {
    async add(row) {
      const update = { $setOnInsert: bodyOf(row, 0) };
      await run("open", (documents) => documents.updateOne({ _id: idOf(row) }, update, { upsert: true }));
    },
    async read(places) {
      const filter = { _id: { $in: places.map(idOf) } };
      return (await run("read", (documents) => documents.find(filter, { batchSize: places.length + 1 }).toArray())).map(
        parse,
      );
    },
    write: (rows, stamp) =>
      run("write", async (documents) => {
        const $or = [{ stamp: { $lte: stamp } }, { expires: { $lte: new Date() } }];
        const replacing = (row: DatabaseRow, upsert: boolean) => ({
          replaceOne: { filter: { _id: idOf(row), $or }, replacement: bodyOf(row, stamp), upsert },
        });
        const upserts = rows.map((row) => replacing(row, true));
        const refusals = await refusalsOf(documents, upserts, false);
        const other = refusals.find(({ code }) => code !== DUPLICATE_KEY);
        if (other) throw new Error(other.errmsg);
        if (refusals.length === 0) return true;
        // Such a row has a higher stamp, or another writer made it just then.
        const again = refusals.map(({ index }) => replacing(rows[index] as DatabaseRow, false));
        return (await documents.bulkWrite(again, { ordered: false })).matchedCount === again.length;
      }),
    async page(partitions, after) {
      const last = after ? idOf(after) : "";
      const $or = partitions.map((partition) => {
        const first = idOf({ partition, id: "" });
        // A semicolon follows a colon.
        return { _id: { $gt: [first, last].sort()[1] as string, $lt: `${name}:${partition};` } };
      });
      const how = { sort: { _id: 1 }, limit: ROWS_PER_PAGE, batchSize: ROWS_PER_PAGE } as const;
      return (await run("read", (documents) => documents.find({ $or }, how).toArray())).map(parse);
    },
  };
}
