import type { Services } from "../engine/hosting.ts";
import type { StateStore } from "../topology/state-store.ts";
import { MemoryStore } from "./memory-store.ts";

/** One worker's stores. */
export class StateHost {
  readonly #topology: string;
  readonly #memory = new MemoryStore();

  constructor(topology: string) {
    this.#topology = topology;
  }

  readonly openTable: Services["openTable"] = (task, table, store = task.settings["shamal.state.store"]) => {
    const chosen = typeof store === "object" && typeof store.open === "function" ? store : this.#memory;
    return (chosen as StateStore).open({ topology: this.#topology, table }, task);
  };
}
