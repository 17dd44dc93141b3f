import { StartError } from "../engine/errors.ts";
import type { HostContext, Services } from "../engine/hosting.ts";
import type { StoreSpec } from "../topology/state-store.ts";
import { isStoreSpec, storesOpenedBy, typeOfStore } from "../topology/state-use.ts";
import { encodeJson } from "../values/json-encode.ts";
import { MemoryStore } from "./memory-store.ts";
import { resolveStore } from "./resolve-store.ts";
import type { ConnectedStore, StoreKind, StoreKinds } from "./store-kind.ts";

const memory = (): StoreKind => ({ connect: () => new MemoryStore() });

/** The stores that need no server, with nothing on disk. */
export const IN_MEMORY: StoreKinds = { lmdb: memory, memory, coordination: memory };

/** One worker's stores. Each is connected when a task first opens a table in it. */
export class StateHost {
  readonly #topology: string;
  readonly #kinds: StoreKinds;
  readonly #stores = new Map<string, Promise<ConnectedStore>>();

  constructor(topology: string, kinds = IN_MEMORY) {
    this.#topology = topology;
    this.#kinds = kinds;
  }

  readonly openTable: Services["openTable"] = async (task, table, store = task.settings["shamal.state.store"]) => {
    if (isStoreSpec(store)) await this.#checkPinned(store, task);
    const connected = isStoreSpec(store) ? await this.#storeFor(store, task) : store;
    return connected.open({ topology: this.#topology, table }, task);
  };

  async close(): Promise<void> {
    await Promise.allSettled([...this.#stores.values()].map(async (store) => (await store).close?.()));
  }

  async #checkPinned(store: StoreSpec, { settings }: HostContext): Promise<void> {
    const type = typeOfStore(store);
    if (storesOpenedBy(settings).some((declared) => typeOfStore(declared) === type)) return;
    if (!Object.hasOwn(this.#kinds, type) || !(await this.#kinds[type]?.())?.needsPin) return;
    throw new StartError(
      `it opens a table in ${type}, which a move to another machine would leave behind. ` +
        `Add "shamal.state.opens": ["${type}"] to its config, so that the cluster keeps it in one place.`,
    );
  }

  #storeFor(spec: StoreSpec, task: HostContext): Promise<ConnectedStore> {
    const name = encodeJson(typeof spec === "string" ? { type: spec } : spec);
    const known = this.#stores.get(name);
    if (known) return known;
    const store = this.#connect(spec, task);
    this.#stores.set(name, store);
    // A task that restarts tries again.
    store.catch(() => this.#stores.delete(name));
    return store;
  }

  async #connect(spec: StoreSpec, task: HostContext): Promise<ConnectedStore> {
    const resolved = await resolveStore(spec, this.#kinds);
    if ("faults" in resolved) throw new StartError(resolved.faults.join("\n"));
    return resolved.kind.connect(resolved.options, task.log);
  }
}
