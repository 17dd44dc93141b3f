import { z } from "zod";
import type { StoreKind } from "../../state/store-kind.ts";
import type { StoreSpec } from "../../topology/state-store.ts";
import { DatabaseTable } from "../shared/database-table.ts";
import type { Caller } from "../shared/link.ts";
import { connectionOptions, openPostgres } from "./connection.ts";
import { once } from "./exchange.ts";
import { createTable, stateRows } from "./state-rows.ts";

/** @documented */
export const storeOptions = z.strictObject({
  table: z
    .string()
    .regex(/^[a-z_][a-z\d_]{0,49}$/, "at most 50 lower-case letters, digits and underscores, and no digit first")
    .default("shamal_state")
    .describe("Holds the state of every topology. It is made if it is absent."),
});

const options = connectionOptions.extend(storeOptions.shape);

const UNSAFE = "SELECT name FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off'";

/** Names PostgreSQL as the store of a bolt's state or of a Trident map state. */
export function postgresqlStore(given: z.input<typeof options>): StoreSpec {
  return { type: "postgresql", ...JSON.parse(JSON.stringify(given)) };
}

export const POSTGRESQL_STORE: StoreKind<z.output<typeof options>> = {
  options,
  async connect(given, log) {
    const caller = { log, signal: new AbortController().signal };
    const link = await openPostgres(given, caller);
    const create = (asker: Caller) =>
      link.run(`make the table ${given.table} in`, asker, (session) => createTable(session, given.table));
    const findUnsafe = () => link.run("query", caller, (session) => session.rows(once(UNSAFE)));
    const unsafe = await link.startWith(() => create(caller).then(findUnsafe));
    for (const [setting] of unsafe) log.warn(`${link.name} loses recent state if it crashes. Set its ${setting} to on`);
    return {
      async open(name, task) {
        // It may have been dropped since.
        await create(task);
        return new DatabaseTable(name, link.name, (id) => stateRows(link, task, given.table, id)).open(task);
      },
      close: async () => link.close(),
    };
  },
};
