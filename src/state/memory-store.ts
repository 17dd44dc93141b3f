import {
  DELETION_KEPT_MS,
  type StateChange,
  type StateKey,
  type StateRow,
  type StateStore,
  type StateTable,
  type TableName,
} from "../topology/state-store.ts";
import { PARTITIONS } from "../values/partition.ts";

const FIRST_SWEEP_ROWS = 1000;

/** Keeps state for as long as its process lives. */
export class MemoryStore implements StateStore {
  readonly #tables = new Map<string, MemoryTable>();

  async open({ topology, table }: TableName): Promise<StateTable> {
    const name = JSON.stringify([topology, table]);
    const opened = this.#tables.get(name) ?? new MemoryTable();
    this.#tables.set(name, opened);
    return opened;
  }
}

/** Without a value, it is what a deletion leaves. */
interface Entry extends StateKey {
  value: string | undefined;
  expiresMs: number | undefined;
  stamp: number;
}

class MemoryTable implements StateTable {
  readonly #partitions = new Array<Map<string, Entry> | undefined>(PARTITIONS);
  #rowsUntilSweep = FIRST_SWEEP_ROWS;

  async get(keys: readonly StateKey[]): Promise<(StateRow | undefined)[]> {
    return keys.map((key) => this.getNow(key));
  }

  getNow({ partition, key }: StateKey): StateRow | undefined {
    const entry = this.#partitions[partition]?.get(key);
    if (entry?.value === undefined || hasExpired(entry)) return undefined;
    return { partition, key, value: entry.value, expiresMs: entry.expiresMs };
  }

  async write(changes: readonly StateChange[], stamp: number): Promise<boolean> {
    let isWhole = true;
    for (const { partition, key, value, expiresMs: given } of changes) {
      this.#partitions[partition] ??= new Map();
      const entries = this.#partitions[partition];
      const old = entries.get(key);
      const expiresMs = value === undefined ? Date.now() + DELETION_KEPT_MS : given;
      if (!old) {
        entries.set(key, { partition, key, value, expiresMs, stamp });
        this.#rowsUntilSweep--;
      } else if (old.stamp > stamp && !hasExpired(old)) {
        isWhole = false;
      } else {
        old.value = value;
        old.expiresMs = expiresMs;
        old.stamp = stamp;
      }
    }
    if (this.#rowsUntilSweep <= 0) this.#sweep();
    return isWhole;
  }

  async *scan(partitions: readonly number[]): AsyncIterable<readonly StateRow[]> {
    for (const partition of partitions) {
      const rows = [...(this.#partitions[partition]?.values() ?? [])].flatMap((at) => this.getNow(at) ?? []);
      if (rows.length > 0) yield rows;
    }
  }

  async close(): Promise<void> {}

  /** The next one comes after as many new rows as there are now, so its cost for each is constant. */
  #sweep(): void {
    this.#rowsUntilSweep = FIRST_SWEEP_ROWS;
    for (const entries of this.#partitions) {
      if (!entries) continue;
      for (const entry of entries.values()) if (hasExpired(entry)) entries.delete(entry.key);
      this.#rowsUntilSweep += entries.size;
    }
  }
}

function hasExpired({ expiresMs }: Entry): boolean {
  return expiresMs !== undefined && expiresMs <= Date.now();
}
