import { ExplainedError } from "../engine/errors.ts";
import type { StateChange, StateKey, StateRow, StateTable } from "../topology/state-store.ts";
import { newStamp, writeOrThrow } from "./stamp.ts";

/** What an entry costs beyond its text. */
export const ENTRY_BYTES = 160;
/** Evicting in bulk keeps its cost per entry constant. */
const KEPT_SHARE = 0.75;

/** Turns values into JSON text and back. A value is encoded once a checkpoint, however often it has changed. */
export interface Codec<V> {
  encode(value: V, key: string): string;
  decode(text: string): V;
}

export interface CacheOptions {
  /** Roughly how much to keep of what the store has too. */
  readonly maxBytes: number;
  /** How long a row lives after its last change. */
  readonly ttlMs?: number | null | undefined;
}

interface Entry<V> extends StateKey {
  value: V | undefined;
  expiresMs: number | undefined;
  bytes: number;
  isDirty: boolean;
  isRecent: boolean;
}

/** A bounded write-back cache over a table, for one instance of a task. No key may be in two partitions. */
export class StateCache<V> {
  readonly #table: StateTable;
  readonly #codec: Codec<V>;
  readonly #options: CacheOptions;
  readonly #entries = new Map<string, Entry<V>>();
  readonly #stamp = newStamp();
  #dirty: Entry<V>[] = [];
  #bytes = 0;
  #saves = Promise.resolve();
  /** Saves and loads under way. Evicting during either could let an older row be taken for the present one. */
  #transfers = 0;

  constructor(table: StateTable, codec: Codec<V>, options: CacheOptions) {
    this.#table = table;
    this.#codec = codec;
    this.#options = options;
  }

  /** How many keys have changed since the last `save` began. */
  get unsaved(): number {
    return this.#dirty.length;
  }

  /** Whether `get` can answer without a `load`. It always can over a store that needs no waiting. */
  knows(key: string): boolean {
    return this.#table.getNow !== undefined || this.#entries.has(key);
  }

  /** Fetches what it does not know. The keys stay known until the next `trim`. */
  async load(keys: readonly StateKey[]): Promise<void> {
    const wanted = [...new Map(keys.filter(({ key }) => !this.knows(key)).map((at) => [at.key, at])).values()];
    if (wanted.length === 0) return;
    this.#transfers++;
    const rows = await this.#table.get(wanted).finally(() => this.#transfers--);
    for (const [index, at] of wanted.entries()) if (!this.#entries.has(at.key)) this.#admit(at, rows[index]);
  }

  /** After changing a value in place, `set` it again. */
  get(at: StateKey): V | undefined {
    const entry = this.#entries.get(at.key) ?? this.#fetch(at);
    entry.isRecent = true;
    return entry.expiresMs === undefined || entry.expiresMs > Date.now() ? entry.value : undefined;
  }

  /** The value of a row that a `scan` gave, with any change since. It does not add to the cache. */
  latest(row: StateRow): V | undefined {
    return this.#entries.has(row.key) ? this.get(row) : this.#codec.decode(row.value);
  }

  expiryOf(key: string): number | undefined {
    return this.#entries.get(key)?.expiresMs;
  }

  /** `undefined` deletes the key. */
  set(at: StateKey, value: V | undefined): void {
    const entry = this.#entries.get(at.key) ?? this.#admit(at, undefined);
    const { ttlMs } = this.#options;
    entry.value = value;
    entry.expiresMs = ttlMs ? Date.now() + ttlMs : undefined;
    if (!entry.isDirty) this.#dirty.push(entry);
    entry.isDirty = true;
  }

  /** Resolves once every change so far is durable. After one failure all fail: the cache is ahead of its store. */
  save(): Promise<void> {
    this.#saves = this.#saves.then(() => this.#write());
    return this.#saves;
  }

  /** Saves, and then lists the stored rows in chunks. Changes made meanwhile may be missed. */
  async *scan(partitions: readonly number[]): AsyncGenerator<readonly StateRow[]> {
    if (!this.#table.scan) throw new ExplainedError("this store cannot list its keys. Use one that can, such as lmdb");
    await this.save();
    yield* this.#table.scan(partitions);
  }

  /** Evicts saved entries if there are too many, the least used first. Call it between tuples. */
  trim(): void {
    const { maxBytes } = this.#options;
    if (this.#bytes <= maxBytes || this.#transfers > 0) return;
    for (let pass = 0; pass < 2; pass++) {
      for (const entry of this.#entries.values()) {
        if (this.#bytes <= maxBytes * KEPT_SHARE) return;
        if (!entry.isDirty && !entry.isRecent) {
          this.#entries.delete(entry.key);
          this.#bytes -= entry.bytes;
        }
        entry.isRecent = false;
      }
    }
  }

  async #write(): Promise<void> {
    if (this.#dirty.length === 0) return;
    const changes = this.#dirty.map((entry) => this.#changeOf(entry));
    this.#dirty = [];
    this.#transfers++;
    await writeOrThrow(this.#table, changes, this.#stamp);
    this.#transfers--;
  }

  #changeOf(entry: Entry<V>): StateChange {
    const { partition, key, expiresMs } = entry;
    const value = entry.value === undefined ? undefined : this.#codec.encode(entry.value, key);
    entry.isDirty = false;
    this.#weigh(entry, value);
    return { partition, key, value, expiresMs };
  }

  #fetch(at: StateKey): Entry<V> {
    if (!this.#table.getNow) throw new Error(`the key ${at.key} was read before it was loaded`);
    return this.#admit(at, this.#table.getNow(at));
  }

  #admit({ partition, key }: StateKey, row: StateRow | undefined): Entry<V> {
    const value = row && this.#codec.decode(row.value);
    const entry = { partition, key, value, expiresMs: row?.expiresMs, bytes: 0, isDirty: false, isRecent: false };
    this.#entries.set(key, entry);
    this.#weigh(entry, row?.value);
    return entry;
  }

  #weigh(entry: Entry<V>, text: string | undefined): void {
    const bytes = ENTRY_BYTES + entry.key.length + (text?.length ?? 0);
    this.#bytes += bytes - entry.bytes;
    entry.bytes = bytes;
  }
}
