import { isDeepStrictEqual } from "node:util";
import type { RememberedHomes } from "../state/records.ts";
import type { Duty } from "./duties.ts";
import { readLocal, writeLocal } from "./local-file.ts";

/** Where the topologies that have run here keep their state, so that Nimbus can be told if ZooKeeper loses its data. */
export class StateRegister {
  /** Changed in place. */
  readonly entries: RememberedHomes[];
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
    this.entries = readLocal<{ entries: RememberedHomes[] }>(file)?.entries ?? [];
  }

  note({ storm: { name }, assignment: { stateHomes: homes = [] } }: Duty): void {
    const at = this.entries.findIndex((entry) => entry.name === name);
    if (isDeepStrictEqual(this.entries[at]?.homes ?? [], homes)) return;
    this.entries[at < 0 ? this.entries.length : at] = { name, homes, timeMs: Date.now() };
    writeLocal(this.#file, { entries: this.entries });
  }
}
