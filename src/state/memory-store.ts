import type { StateChange, StateKey, StateRow, StateStore, StateTable, TableName } from "../topology/state-store.ts";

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

class MemoryTable implements StateTable {
  readonly #partitions: Map<string, StateRow & { readonly stamp: number }>[] = [];

  async get(keys: readonly StateKey[]): Promise<(StateRow | undefined)[]> {
    return keys.map((key) => this.getNow(key));
  }

  getNow({ partition, key }: StateKey): StateRow | undefined {
    const row = this.#partitions[partition]?.get(key);
    if (row?.expiresMs === undefined || row.expiresMs > Date.now()) return row;
    this.#partitions[partition]?.delete(key);
    return undefined;
  }

  async write(changes: readonly StateChange[], stamp: number): Promise<boolean> {
    let isWhole = true;
    for (const { partition, key, value, expiresMs } of changes) {
      this.#partitions[partition] ??= new Map();
      const rows = this.#partitions[partition];
      if ((rows.get(key)?.stamp ?? stamp) > stamp) isWhole = false;
      else if (value === undefined) rows.delete(key);
      else rows.set(key, { partition, key, value, expiresMs, stamp });
    }
    return isWhole;
  }

  async *scan(partitions: readonly number[]): AsyncIterable<readonly StateRow[]> {
    for (const partition of partitions) {
      const rows = [...(this.#partitions[partition]?.values() ?? [])].filter((row) => this.getNow(row));
      if (rows.length > 0) yield rows;
    }
  }

  async close(): Promise<void> {}
}
