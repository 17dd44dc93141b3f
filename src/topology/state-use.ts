// What a component says beforehand of the stores that it opens, so that they can be checked, and a cluster can place it.
import { isPlainObject } from "./describe.ts";
import type { Settings } from "./settings.ts";
import type { StateStore, StoreSpec } from "./state-store.ts";

/** In `shamal.state.opens`, it stands for `shamal.state.store`. */
const DEFAULT_STORE = "default";

/** The config of a component that passes each of these to `openTable`. Undefined is the default store. */
export function opensTables(...stores: readonly (StoreSpec | StateStore | undefined)[]): {
  readonly "shamal.state.opens": readonly StoreSpec[];
} {
  return { "shamal.state.opens": stores.map((store) => store ?? DEFAULT_STORE).filter(isStoreSpec) };
}

export function isStoreSpec(store: unknown): store is StoreSpec {
  return typeof store === "string" || (isPlainObject(store) && typeof store.open !== "function");
}

export function typeOfStore(store: StoreSpec): string {
  return typeof store === "string" ? store : store.type;
}

export function storesOpenedBy(settings: Settings): StoreSpec[] {
  const declared = [...(settings["shamal.state"] ? [DEFAULT_STORE] : []), ...(settings["shamal.state.opens"] ?? [])];
  return declared.map((store) => (store === DEFAULT_STORE ? settings["shamal.state.store"] : store));
}

export function keepsStateOnDisk(settings: Settings): boolean {
  return storesOpenedBy(settings).some((store) => typeOfStore(store) === "lmdb");
}
