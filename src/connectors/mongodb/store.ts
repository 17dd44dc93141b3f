import { z } from "zod";
import type { StoreKind } from "../../state/store-kind.ts";
import type { StoreSpec } from "../../topology/state-store.ts";
import { DatabaseTable } from "../shared/database-table.ts";
import type { Caller } from "../shared/link.ts";
import { collectionOption, connectionOptions, openMongo } from "./connection.ts";
import { stateRows } from "./state-rows.ts";

/** @documented */
export const storeOptions = z.strictObject({
  collection: collectionOption
    .default("shamal_state")
    .describe("Holds the state of every topology. It is made if it is absent."),
});

const options = connectionOptions.extend(storeOptions.shape);

/** Names MongoDB as the store of a bolt's state or of a Trident map state. */
export function mongodbStore(given: z.input<typeof options>): StoreSpec {
  return { type: "mongodb", ...JSON.parse(JSON.stringify(given)) };
}

export const MONGODB_STORE: StoreKind<z.output<typeof options>> = {
  options,
  async connect(given, log) {
    const [caller, { collection }] = [{ log, signal: new AbortController().signal }, given];
    const link = await openMongo(given, caller);
    const create = (asker: Caller) =>
      link.run(`make the collection ${collection} in`, asker, (db) =>
        db.collection(collection).createIndex({ expires: 1 }, { expireAfterSeconds: 0, sparse: true }),
      );
    await link.startWith(() => create(caller));
    return {
      async open(name, task) {
        // It may have been dropped since.
        await create(task);
        return new DatabaseTable(name, link.name, (id) => stateRows(link, task, collection, id)).open(task);
      },
      close: async () => link.close(),
    };
  },
};
