import { randomUUID } from "node:crypto";
import type { StateKey, StateStore, StateTable } from "../../topology/state-store.ts";
import type { Value } from "../../values/value.ts";

const quiet = () => {};
const log = { trace: quiet, debug: quiet, info: quiet, warn: quiet, error: quiet };

/** What one check of a store works with. Its topology is new, so a store that is in use can be tested. */
export interface StoreTrial {
  readonly topology: string;
  readonly table: StateTable;
  /** By default, another handle on `table`. */
  open(table?: string, topology?: string): Promise<StateTable>;
}

export async function withTables(store: StateStore, use: (trial: StoreTrial) => Promise<void>): Promise<void> {
  const [own, life] = [`a b/é-${randomUUID()}`, new AbortController()];
  const opened: StateTable[] = [];
  const open = async (name = "t", topology = own) => {
    const table = await store.open({ topology, table: name }, { log, signal: life.signal });
    opened.push(table);
    return table;
  };
  try {
    await use({ topology: own, table: await open(), open });
  } finally {
    await Promise.all(opened.map((table) => table.close())).finally(() => life.abort());
  }
}

export function at(key: Value, partition = 0): StateKey {
  return { partition, key: JSON.stringify(key) };
}

export async function valuesIn(table: StateTable, ...keys: StateKey[]): Promise<(string | undefined)[]> {
  return (await table.get(keys)).map((row) => row?.value);
}

/** Each row as `PARTITION KEY VALUE`, sorted. */
export async function scanned(table: StateTable, partitions: readonly number[]): Promise<string[]> {
  const rows: string[] = [];
  for await (const chunk of table.scan?.(partitions) ?? [])
    rows.push(...chunk.map(({ partition, key, value }) => `${partition} ${key} ${value}`));
  return rows.sort();
}
