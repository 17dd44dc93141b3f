// Every store that config can name. None is imported, and nothing is made on disk, until a task opens a table.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { LogSink } from "../engine/log.ts";
import type { Tenant } from "../state/lmdb/tenancy.ts";
import { IN_MEMORY } from "../state/state-host.ts";
import type { ConnectedStore, StoreKind, StoreKinds } from "../state/store-kind.ts";

/** The stores on servers. */
const EXTERNAL: StoreKinds = {
  memcached: async () => (await import("../connectors/memcached/store.ts")).MEMCACHED_STORE,
  mongodb: async () => (await import("../connectors/mongodb/store.ts")).MONGODB_STORE,
  postgresql: async () => (await import("../connectors/postgresql/store.ts")).POSTGRESQL_STORE,
  redis: async () => (await import("../connectors/redis/store.ts")).REDIS_STORE,
};

/** For a test, and for checking a topology: what would be on disk is in memory. */
export const STORES_WITHOUT_DISK: StoreKinds = { ...IN_MEMORY, ...EXTERNAL };

/** Where a worker keeps the state that is local to its machine. */
export interface StateFolder {
  readonly folder: string;
  readonly tenant: Tenant;
  /** Whether a task could next run on another machine. */
  readonly isOneOfMany?: boolean;
}

export function storesAt(home: StateFolder, log: LogSink, onFailure: (error: Error) => void): StoreKinds {
  let store: Promise<ConnectedStore> | undefined;
  const open = async () => {
    const { LmdbStore } = await import("../state/lmdb/lmdb-store.ts");
    const { DATA_FILE } = await import("../state/lmdb/database.ts");
    const isNew = !existsSync(join(home.folder, DATA_FILE));
    const opened = new LmdbStore({ ...home, onFailure });
    log({ level: "info", message: `state is kept in ${home.folder}${isNew ? ", which is new" : ""}` });
    return opened;
  };
  const connect = () => (store ??= open());
  const disk: StoreKind = { connect, needsPin: home.isOneOfMany };
  const coordination: StoreKind = { connect: async () => prefixed(await connect()) };
  return { ...STORES_WITHOUT_DISK, lmdb: () => disk, coordination: () => coordination };
}

/** Keeps the tables of `coordination` apart from those of `lmdb`, as they are on a cluster. */
function prefixed(store: ConnectedStore): ConnectedStore {
  return {
    open: ({ topology, table }, task) => store.open({ topology, table: `coordination:${table}` }, task),
    close: async () => store.close?.(),
  };
}
