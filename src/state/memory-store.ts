import {
  DELETION_KEPT_MS,
  type StateChange,
  type StateKey,
  type StateRow,
  type StateStore,
  type StateTable,
  type TableName,
} from "../topology/state-store.ts";

const FIRST_SWEEP_WRITES = 1000;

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
interface Entry extends StateChange {
  readonly stamp: number;
}

class MemoryTable implements StateTable {
  readonly #partitions = new Map<number, Map<string, Entry>>();
  #writesUntilSweep = FIRST_SWEEP_WRITES;

  async get(keys: readonly StateKey[]): Promise<(StateRow | undefined)[]> {
    return keys.map((key) => this.getNow(key));
  }

  getNow({ partition, key }: StateKey): StateRow | undefined {
    const entry = this.#partitions.get(partition)?.get(key);
    if (entry?.value === undefined || hasExpired(entry)) return undefined;
    return { partition, key, value: entry.value, expiresMs: entry.expiresMs };
  }

  async write(changes: readonly StateChange[], stamp: number): Promise<boolean> {
    let isWhole = true;
    for (const { partition, key, value, expiresMs: given } of changes) {
      const entries = this.#partitions.get(partition) ?? new Map<string, Entry>();
      this.#partitions.set(partition, entries);
      const old = entries.get(key);
      const expiresMs = value === undefined ? Date.now() + DELETION_KEPT_MS : given;
      if (old && old.stamp > stamp && !hasExpired(old)) isWhole = false;
      else entries.set(key, { partition, key, value, expiresMs, stamp });
    }
    this.#writesUntilSweep -= changes.length;
    if (this.#writesUntilSweep <= 0) this.#sweep();
    return isWhole;
  }

  async *scan(partitions: readonly number[]): AsyncIterable<readonly StateRow[]> {
    for (const partition of partitions) {
      const rows = [...(this.#partitions.get(partition)?.values() ?? [])].flatMap((at) => this.getNow(at) ?? []);
      if (rows.length > 0) yield rows;
    }
  }

  async close(): Promise<void> {}

  /** The next one comes after as many writes as there are rows, so its cost for each write is constant. */
  #sweep(): void {
    this.#writesUntilSweep = FIRST_SWEEP_WRITES;
    for (const entries of this.#partitions.values()) {
      for (const entry of entries.values()) if (hasExpired(entry)) entries.delete(entry.key);
      this.#writesUntilSweep += entries.size;
    }
  }
}

function hasExpired({ expiresMs }: Entry): boolean {
  return expiresMs !== undefined && expiresMs <= Date.now();
}
