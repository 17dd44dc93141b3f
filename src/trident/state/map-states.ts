import { strayOption } from "../../topology/definition.ts";
import { describe, isPlainObject } from "../../topology/describe.ts";
import { secretsConfig, withSecrets } from "../../topology/secret-options.ts";
import { settingsOf } from "../../topology/settings.ts";
import type { StateStore, StateTable, StoreSpec } from "../../topology/state-store.ts";
import { isStoreSpec, opensTables } from "../../topology/state-use.ts";
import { hashValue } from "../../values/hash.ts";
import type { Value } from "../../values/value.ts";
import type { Guarantee, MapState, StateContext, StateDefinition } from "../contracts.ts";
import { BatchLog } from "./batch-log.ts";
import { A_STORE, isStore } from "./store-option.ts";
import { StoredMap } from "./stored-map.ts";

/** Where a map state is kept. */
export interface MapStateOptions {
  /** Such as `"memory"` or `{ type: "redis", url }`, or a store of your own. Default: `shamal.state.store`. */
  readonly store?: StoreSpec | StateStore | undefined;
}

type Definition<V extends Value> = StateDefinition<MapState<V>>;

/** Exactly once with a transactional or an opaque spout: a replay first undoes all that earlier attempts wrote. */
export function opaqueMap<V extends Value = Value>(options: MapStateOptions = {}): Definition<V> {
  return mapState("opaque", options);
}

/** Exactly once with a transactional spout: a replay leaves alone the keys that have its batch already. */
export function transactionalMap<V extends Value = Value>(options: MapStateOptions = {}): Definition<V> {
  return mapState("transactional", options);
}

/** Stores bare values. A replay may apply its batch again. */
export function nonTransactionalMap<V extends Value = Value>(options: MapStateOptions = {}): Definition<V> {
  return mapState("non-transactional", options);
}

function mapState<V extends Value>(kind: Guarantee, options: MapStateOptions): Definition<V> {
  const fault = faultOf(options);
  const store = fault ? undefined : options.store;
  // States that share a component share its config, so each store's secrets need a path of their own.
  const named = isStoreSpec(store) ? { [`store#${hashValue(JSON.stringify(store))}`]: store } : {};
  const open = async (context: StateContext) => {
    const [resolved = store] = Object.values(withSecrets(named, context.config));
    return (await openMap(kind, resolved, context)) as MapState as MapState<V>;
  };
  return { kind, fault, config: { ...opensTables(store), ...secretsConfig(named) }, open };
}

function faultOf(options: MapStateOptions): string | undefined {
  if (!isPlainObject(options)) return `has the options ${describe(options)}. They must be { store }.`;
  const { store } = options as MapStateOptions;
  return isStore(store) ? strayOption(options, ["store"]) : `has the store ${describe(store)}. It must be ${A_STORE}.`;
}

async function openMap(kind: Guarantee, store: MapStateOptions["store"], context: StateContext): Promise<StoredMap> {
  const table = await context.openTable(context.stateName, store);
  let batches: StateTable | undefined;
  try {
    batches = await context.openTable(`${context.stateName}:batches`, store);
    const log = new BatchLog(batches, kind, context);
    // Refuses rows of another kind or version before a query can misread them.
    await log.head();
    const cacheBytes = settingsOf(context.config)["shamal.state.cache.bytes"];
    return new StoredMap({ kind, table, log, cacheBytes }, context);
  } catch (error) {
    await Promise.allSettled([table.close(), batches?.close()]);
    throw error;
  }
}
