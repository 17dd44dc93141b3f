import type { Buffer } from "node:buffer";
import type { StateChange, StateKey, StateRow, StateTable } from "../../topology/state-store.ts";
import type { StateDatabase } from "./database.ts";
import { addressOf, expiryIn, isLive, keyIn, valueIn } from "./rows.ts";

const [CHUNK_ROWS, CHUNK_BYTES] = [1000, 2 ** 20];

/** Runs `work` in a transaction, and resolves once that is on disk. `rows` is how many it may add. */
export type Commit = <T>(work: () => T, rows: number) => Promise<T>;

export class LmdbTable implements StateTable {
  readonly #database: StateDatabase;
  readonly #number: number;
  readonly #commit: Commit;

  constructor(database: StateDatabase, number: number, commit: Commit) {
    this.#database = database;
    this.#number = number;
    this.#commit = commit;
  }

  async get(keys: readonly StateKey[]): Promise<(StateRow | undefined)[]> {
    return keys.map((key) => this.getNow(key));
  }

  getNow({ partition, key }: StateKey): StateRow | undefined {
    this.#database.refresh();
    const record = this.#database.recordAt(addressOf(this.#number, partition, key));
    return record && isLive(record) ? rowOf(partition, key, record) : undefined;
  }

  async write(changes: readonly StateChange[], stamp: number): Promise<boolean> {
    if (changes.length === 0) return true;
    return this.#commit(() => {
      let isWhole = true;
      for (const change of changes) if (!this.#database.change(this.#number, change, stamp)) isWhole = false;
      return isWhole;
    }, changes.length);
  }

  async *scan(partitions: readonly number[]): AsyncIterable<readonly StateRow[]> {
    for (const partition of partitions) {
      for (let start: Buffer | undefined = addressOf(this.#number, partition); start; ) {
        const { chunk, next } = this.#chunkFrom(partition, start);
        if (chunk.length > 0) yield chunk;
        start = next;
      }
    }
  }

  async close(): Promise<void> {}

  /** Each chunk is read by itself, since a snapshot that stayed open would keep freed pages from being used again. */
  #chunkFrom(partition: number, start: Buffer): { chunk: StateRow[]; next?: Buffer } {
    this.#database.refresh();
    const chunk: StateRow[] = [];
    let bytes = 0;
    for (const { key, value } of this.#database.records.getRange({
      start,
      end: addressOf(this.#number, partition + 1),
    })) {
      if (chunk.length >= CHUNK_ROWS || bytes >= CHUNK_BYTES) return { chunk, next: key };
      if (!isLive(value)) continue;
      chunk.push(rowOf(partition, keyIn(key, value), value));
      bytes += value.length;
    }
    return { chunk };
  }
}

function rowOf(partition: number, key: string, record: Buffer): StateRow {
  return { partition, key, value: valueIn(record), expiresMs: expiryIn(record) };
}
