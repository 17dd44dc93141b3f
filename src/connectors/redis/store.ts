import { z } from "zod";
import type { StoreKind } from "../../state/store-kind.ts";
import type { StoreSpec } from "../../topology/state-store.ts";
import type { Caller } from "../shared/link.ts";
import { prefixOption, tableKey } from "../shared/stored-row.ts";
import { connectionOptions, isRefusal, openRedis, type RedisLink } from "./connection.ts";
import { RedisTable } from "./table.ts";

/** @documented */
export const storeOptions = z.strictObject({ prefix: prefixOption });

const options = connectionOptions.extend(storeOptions.shape);

/** Names Redis as the store of a bolt's state or of a Trident map state. */
export function redisStore(given: z.input<typeof options> = {}): StoreSpec {
  return { type: "redis", ...JSON.parse(JSON.stringify(given)) };
}

export const REDIS_STORE: StoreKind<z.output<typeof options>> = {
  options,
  async connect(given, log) {
    const caller = { log, signal: new AbortController().signal };
    const link = await openRedis(given, caller);
    await warnOfLosses(link, caller);
    return {
      open: (name, task) => new RedisTable(link, task, tableKey(given.prefix, name)).open(),
      close: async () => link.close(),
    };
  },
};

async function warnOfLosses(link: RedisLink, caller: Caller): Promise<void> {
  // An ACL may forbid it.
  const ask = (client: { info(): Promise<string> }) =>
    client.info().catch((error) => (isRefusal(error) ? "" : Promise.reject(error)));
  const info = await link.run("query", caller, ask);
  if (/^aof_enabled:0/m.test(info))
    caller.log.warn(`${link.name} loses recent state if it crashes. Set its appendonly to yes`);
  if (/^maxmemory_policy:allkeys/m.test(info))
    caller.log.warn(`${link.name} may evict state. Set its maxmemory-policy to noeviction`);
}
