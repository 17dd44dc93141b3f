import { ENTRY_BYTES } from "../../state/state-cache.ts";
import type { StateKey } from "../../topology/state-store.ts";
import type { Value } from "../../values/value.ts";

/** A key as the store has it. Without a value, it has no row. */
export interface Known extends StateKey {
  readonly txid: number;
  readonly value: Value | undefined;
  /** The value as JSON, which a reducer that changes `value` in place cannot spoil. */
  readonly text: string | undefined;
}

/** The rows that a task wrote last. It keeps two generations, and drops the older whole when the newer is full. */
export class RowCache {
  readonly #maxBytes: number;
  #newer = new Map<string, Known>();
  #older = new Map<string, Known>();
  #newerBytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  get(key: string): Known | undefined {
    return this.#newer.get(key) ?? this.#older.get(key);
  }

  set(row: Known): void {
    this.#newerBytes += bytesOf(row) - bytesOf(this.#newer.get(row.key));
    this.#newer.set(row.key, row);
    if (2 * this.#newerBytes <= this.#maxBytes) return;
    this.#older = this.#newer;
    this.#newer = new Map();
    this.#newerBytes = 0;
  }

  clear(): void {
    this.#newer.clear();
    this.#older.clear();
    this.#newerBytes = 0;
  }
}

function bytesOf(row: Known | undefined): number {
  return row ? ENTRY_BYTES + row.key.length + 2 * (row.text?.length ?? 0) : 0;
}
