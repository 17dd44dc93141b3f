// The `coordination` store of a cluster: a few small rows that any machine may need, such as Trident's transactions.
import { createHash } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import {
  DELETION_KEPT_MS,
  type StateChange,
  type StateKey,
  type StateRow,
  type StateStore,
  type StateTable,
  type TableName,
} from "../../topology/state-store.ts";
import { isStoreFault, type Store } from "../store/store.ts";
import { Table } from "./table.ts";

const RETRY_MS = 100;
/** Written before each read. */
const BARRIER = "barrier";

/** A stored format. Without a value, it is what a deletion leaves. */
interface StoredRow extends StateChange {
  readonly stamp: number;
}

/** Each row is a node below `/state/TOPOLOGY/TABLE`. While ZooKeeper is out of reach, calls wait for it. */
export class SharedStore implements StateStore {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async open({ topology, table }: TableName, { signal }: { readonly signal: AbortSignal }): Promise<StateTable> {
    return new SharedTable(new Table(this.#store, "/state").below(topology).below(table), signal);
  }

  close(): Promise<void> {
    return this.#store.close();
  }
}

class SharedTable implements StateTable {
  readonly #rows: Table<StoredRow | null>;
  readonly #signal: AbortSignal;

  constructor(rows: Table<StoredRow | null>, signal: AbortSignal) {
    this.#rows = rows;
    this.#signal = signal;
  }

  async get(keys: readonly StateKey[]): Promise<(StateRow | undefined)[]> {
    return (await this.#freshly(() => Promise.all(keys.map((key) => this.#rows.get(nodeOf(key)))))).map(liveRow);
  }

  async write(changes: readonly StateChange[], stamp: number): Promise<boolean> {
    let isWhole = true;
    const apply = (change: StateChange) =>
      this.#rows.update(nodeOf(change), (old) => {
        const expiresMs = change.value === undefined ? Date.now() + DELETION_KEPT_MS : change.expiresMs;
        if (!old || old.stamp <= stamp || hasExpired(old)) return { ...change, expiresMs, stamp };
        isWhole = false;
        return undefined;
      });
    await Promise.all(changes.map((change) => this.#patiently(() => apply(change))));
    return isWhole;
  }

  async *scan(partitions: readonly number[]): AsyncIterable<readonly StateRow[]> {
    const all = await this.#freshly(() => this.#rows.all());
    const rows = [...all.values()].flatMap((row) => liveRow(row) ?? []);
    const wanted = rows.filter(({ partition }) => partitions.includes(partition));
    if (wanted.length > 0) yield wanted;
  }

  async close(): Promise<void> {}

  /** A follower may lag, but it answers a client's write only once it has applied all that came before. */
  #freshly<T>(read: () => Promise<T>): Promise<T> {
    return this.#patiently(() => this.#rows.put(BARRIER, null).then(read));
  }

  /** A write may be repeated, since it gives the same row again. */
  async #patiently<T>(attempt: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (!isStoreFault(error, "unreachable") || this.#signal.aborted) throw error;
        await delay(RETRY_MS);
      }
    }
  }
}

function nodeOf({ partition, key }: StateKey): string {
  return `${partition}-${createHash("sha256").update(key).digest("hex").slice(0, 32)}`;
}

function hasExpired({ expiresMs }: StoredRow): boolean {
  return expiresMs !== undefined && expiresMs <= Date.now();
}

function liveRow(row: StoredRow | null | undefined): StateRow | undefined {
  if (row?.value === undefined || hasExpired(row)) return undefined;
  return { partition: row.partition, key: row.key, value: row.value, expiresMs: row.expiresMs };
}
