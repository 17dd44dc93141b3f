import { z } from "zod";
import type { StoreKind } from "../../state/store-kind.ts";
import type { StoreSpec } from "../../topology/state-store.ts";
import { prefixOption, tableKey } from "../shared/stored-row.ts";
import { connectionOptions, Pool } from "./pool.ts";
import { isRefusal } from "./session.ts";
import { MemcachedTable } from "./table.ts";

/** @documented */
export const storeOptions = z.strictObject({ prefix: prefixOption });

const options = connectionOptions.extend(storeOptions.shape);

/** Names memcached as the store of a Trident map state or of a bolt's state. */
export function memcachedStore(given: z.input<typeof options> = {}): StoreSpec {
  return { type: "memcached", ...JSON.parse(JSON.stringify(given)) };
}

export const MEMCACHED_STORE: StoreKind<z.output<typeof options>> = {
  options,
  async connect(given, log) {
    const caller = { log, signal: new AbortController().signal };
    const pool = await Pool.open(given, caller);
    for (const link of pool.links) {
      // A proxy may not answer this.
      const evicts = await link.run("query", caller, (session) =>
        session.evicts().catch((error) => (isRefusal(error) ? false : Promise.reject(error))),
      );
      if (evicts)
        log.warn(`${link.name} evicts state when it is full, and an evicted key reads as new. Start it with -M`);
    }
    return {
      open: (name, task) => new MemcachedTable(pool, task, tableKey(given.prefix, name)).open(),
      close: async () => pool.close(),
    };
  },
};
