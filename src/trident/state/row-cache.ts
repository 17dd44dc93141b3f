import { keyText } from "../../state/key-text.ts";
import { ENTRY_BYTES } from "../../state/state-cache.ts";
import type { StateKey } from "../../topology/state-store.ts";
import type { Value, Values } from "../../values/value.ts";

/** A key as the store has it. Without a value, it has no row. It changes in place, so a commit leaves little garbage. */
export class Known implements StateKey {
  readonly id: string;
  readonly partition: number;
  readonly key: string;
  txid = 0;
  value: Value | undefined;
  /** The value as JSON, which a reducer that changes `value` in place cannot spoil. */
  text: string | undefined;
  /** The last attempt that set out to update it. */
  claimedBy = -1;
  /** The generation of the cache that counts its bytes. */
  generation = -1;

  constructor(values: Values, partition: number) {
    this.partition = partition;
    this.key = keyText(values);
    // A copy, since text that was cut from a longer one keeps all of that alive.
    this.id = isOwnId(values) ? JSON.parse(this.key)[0] : idOf(values);
  }
}

/** What the cache knows a key by. The usual key, one text, needs no spelling out. */
export function idOf(values: Values): string {
  return isOwnId(values) ? (values[0] as string) : `\0${keyText(values)}`;
}

function isOwnId(values: Values): boolean {
  return values.length === 1 && typeof values[0] === "string" && values[0].charCodeAt(0) !== 0;
}

/** The rows that a task wrote last. It keeps two generations, and drops the older whole when the newer is full. */
export class RowCache {
  readonly #maxBytes: number;
  #newer = new Map<string, Known>();
  #older = new Map<string, Known>();
  #newerBytes = 0;
  #generation = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  get(id: string): Known | undefined {
    return this.#newer.get(id) ?? this.#older.get(id);
  }

  set(row: Known, txid: number, value: Value, text: string): void {
    if (row.generation === this.#generation) this.#newerBytes -= bytesOf(row);
    else this.#newer.set(row.id, row);
    row.generation = this.#generation;
    row.txid = txid;
    row.value = value;
    row.text = text;
    this.#newerBytes += bytesOf(row);
    if (2 * this.#newerBytes > this.#maxBytes) this.#age();
  }

  clear(): void {
    this.#age();
    this.#older.clear();
  }

  #age(): void {
    this.#older = this.#newer;
    this.#newer = new Map();
    this.#newerBytes = 0;
    this.#generation++;
  }
}

function bytesOf({ key, text }: Known): number {
  return ENTRY_BYTES + 2 * (key.length + (text?.length ?? 0));
}
