// What a store of state must do. Bolts, windows, Trident and spouts' offsets are all built on these three operations.
import type { Value } from "../values/value.ts";
import type { Log } from "./component.ts";

/** For how long a deleted row keeps its stamp. A superseded writer is ended long before, and the space is not lost for good. */
export const DELETION_KEPT_MS = 10 * 60_000;

/** Where a row is. Keys are JSON text, of any length. */
export interface StateKey {
  /** A whole number, from 0 to 839. A task owns whole partitions. */
  readonly partition: number;
  readonly key: string;
}

/** A stored value, with its key. */
export interface StateRow extends StateKey {
  /** JSON text. */
  readonly value: string;
  /** Since 1970. From then on the row reads as absent. */
  readonly expiresMs?: number | undefined;
}

/** Without a value, it deletes the row. */
export interface StateChange extends StateKey {
  readonly value: string | undefined;
  readonly expiresMs?: number | undefined;
}

/** The rows of one piece of state. Every task that opens the same name sees the same rows. */
export interface StateTable {
  /** Each key's row, in order. It sees every write that has resolved, in any process. */
  get(keys: readonly StateKey[]): Promise<(StateRow | undefined)[]>;
  /** The same for one key, from a store that needs no waiting. */
  getNow?(key: StateKey): StateRow | undefined;
  /**
   * Resolves once the changes are durable. Each row keeps the `stamp` of its last write, and a change with a lower
   * one is refused, so that a writer which has been superseded can undo nothing. Resolves to false if any was refused.
   * A deletion keeps its stamp for ten minutes, even if there was no row. An expired row has none.
   * The check and the change of one row are atomic; the changes together need not be. No key comes twice.
   */
  write(changes: readonly StateChange[], stamp: number): Promise<boolean>;
  /** The rows of these partitions, in any order, in chunks that fit in memory. Absent if the store cannot list keys. */
  scan?(partitions: readonly number[]): AsyncIterable<readonly StateRow[]>;
  close(): Promise<void>;
}

export interface TableName {
  readonly topology: string;
  /** Usually a component's id. */
  readonly table: string;
}

/** Where state is kept. Implement it for a database of your own. */
export interface StateStore {
  /** Makes the table if it is new. `signal` aborts when the task that asked has ended. */
  open(name: TableName, task: { readonly log: Log; readonly signal: AbortSignal }): Promise<StateTable>;
}

/** A store that Shamal knows, as config names it: `"lmdb"`, or `{ type: "redis", url: "..." }`. */
export type StoreSpec = string | { readonly type: string; readonly [option: string]: Value };
