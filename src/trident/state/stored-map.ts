import { ExplainedError } from "../../engine/errors.ts";
import { keyText } from "../../state/key-text.ts";
import type { StateChange, StateKey, StateRow, StateTable } from "../../topology/state-store.ts";
import { toPlain } from "../../values/admit.ts";
import { shorten } from "../../values/json-encode.ts";
import { parseJson } from "../../values/json-parse.ts";
import { ownerOf, partitionOf, partitionsOwnedBy } from "../../values/partition.ts";
import type { Value, Values } from "../../values/value.ts";
import type { Batch, Guarantee, MapState, StateContext } from "../contracts.ts";
import type { BatchLog } from "./batch-log.ts";
import { type Known, RowCache } from "./row-cache.ts";
import { encodeValue, ROW_FORMATS, type RowFormat } from "./row-formats.ts";

export interface StoredMapParts {
  readonly kind: Guarantee;
  readonly table: StateTable;
  readonly log: BatchLog;
  readonly cacheBytes: number;
}

/** One task's share of a map state. Every write is stamped with its attempt, so an older one cannot undo a newer. */
export class StoredMap implements MapState {
  lastBatch?: () => Promise<Batch | undefined>;
  entries?: () => AsyncIterable<[Values, Value][]>;
  readonly #kind: Guarantee;
  readonly #format: RowFormat;
  readonly #table: StateTable;
  readonly #log: BatchLog;
  readonly #cache: RowCache;
  readonly #context: StateContext;
  #committed: Batch | undefined;
  /** The attempt that has begun, until it has its update. */
  #open: Batch | undefined;
  #isOnRecord = false;
  #written: readonly Known[] = [];

  constructor({ kind, table, log, cacheBytes }: StoredMapParts, context: StateContext) {
    this.#kind = kind;
    this.#format = ROW_FORMATS[kind];
    this.#table = table;
    this.#log = log;
    this.#cache = new RowCache(cacheBytes);
    this.#context = context;
    if (kind !== "non-transactional") this.lastBatch = () => log.head();
    if (table.scan) this.entries = () => this.#scan();
  }

  async begin(batch: Batch): Promise<void> {
    // With no attempt between this task's last commit and this one, nobody else can have written its keys.
    const follows = this.#committed?.txid === batch.txid - 1 && this.#committed.attempt === batch.attempt - 1;
    [this.#committed, this.#open, this.#written, this.#isOnRecord] = [undefined, undefined, [], !follows];
    if (!follows) {
      this.#cache.clear();
      await this.#log.advance(batch);
      if (this.#kind === "opaque") await this.#undo(batch);
    }
    this.#open = batch;
  }

  multiGet(keys: readonly Values[]): (Value | undefined)[] | Promise<(Value | undefined)[]> {
    const rows = this.#read(keys);
    const valuesOf = (known: readonly Known[]) => known.map(({ value }) => value);
    return Array.isArray(rows) ? valuesOf(rows) : rows.then(valuesOf);
  }

  async multiUpdate(keys: readonly Values[], update: (stored: Value | undefined, index: number) => Value) {
    const batch = this.#open;
    if (!batch) throw this.#misuse("takes one multiUpdate in each batch, while that batch commits");
    this.#open = undefined;
    if (keys.length === 0) return [];
    const { txid } = batch;
    const rows = await this.#read(keys);
    this.#checkKeys(rows);
    const changes: StateChange[] = [];
    const written = rows.map((row, index): Known => {
      const { partition, key } = row;
      const isApplied = this.#kind === "transactional" && row.txid === txid;
      const value = isApplied ? (row.value as Value) : update(row.value, index);
      const text = encodeValue(value);
      changes.push({ partition, key, value: this.#format.encode(txid, text, row.text) });
      return { partition, key, txid, value, text };
    });
    await this.#write(changes, batch);
    this.#written = written;
    return written.map(({ value }) => value as Value);
  }

  async commit(batch: Batch): Promise<void> {
    if (!this.#isOnRecord) await this.#log.advance(batch);
    for (const row of this.#written) this.#cache.set(row);
    [this.#committed, this.#open, this.#written] = [batch, undefined, []];
  }

  async close(): Promise<void> {
    await Promise.all([this.#table.close(), this.#log.close()]);
  }

  async #write(changes: readonly StateChange[], batch: Batch): Promise<void> {
    const log = this.#log;
    if (this.#kind === "opaque") {
      await log.intend(changes, batch);
      await log.write(this.#table, changes, batch);
    } else {
      // A replay has the same keys, and its stamps on them are fence enough.
      await log.checkCurrent(batch);
      await Promise.all([log.advance(batch), log.write(this.#table, changes, batch)]);
    }
    this.#isOnRecord = true;
  }

  /** Puts back what earlier attempts wrote. A key that they have not reached is stamped too, since they may yet. */
  async #undo(batch: Batch): Promise<void> {
    const keys = await this.#log.intended(batch);
    if (keys.length === 0) return;
    const rows = await this.#table.get(keys);
    const restored = (row: StateRow) => {
      const { txid, previous } = this.#format.decode(row.value);
      if (txid !== batch.txid) return row.value;
      return previous === undefined ? undefined : this.#format.encode(txid - 1, encodeValue(previous), undefined);
    };
    const changes = keys.map((key, index) => ({ ...key, value: rows[index] && restored(rows[index]) }));
    await this.#log.write(this.#table, changes, batch);
  }

  /** Only commits fill the cache: a query's read could be overtaken by one. */
  #read(keys: readonly Values[]): Known[] | Promise<Known[]> {
    const [found, missing] = [new Array<Known>(keys.length), new Map<number, StateKey>()];
    for (const [index, values] of keys.entries()) {
      const key = keyText(values);
      const cached = this.#cache.get(key);
      if (cached) found[index] = cached;
      else missing.set(index, { partition: partitionOf(values, [...values.keys()]), key });
    }
    const fill = (rows: readonly (StateRow | undefined)[]) => {
      let at = 0;
      for (const [index, key] of missing) found[index] = this.#knownOf(key, rows[at++]);
      return found;
    };
    return missing.size === 0 ? found : this.#table.get([...missing.values()]).then(fill);
  }

  #knownOf({ partition, key }: StateKey, row: StateRow | undefined): Known {
    if (!row) return { partition, key, txid: 0, value: undefined, text: undefined };
    const { txid, value } = this.#format.decode(row.value);
    return { partition, key, txid, value, text: encodeValue(value) };
  }

  /** `persistentAggregate` sees to both. An updater of `partitionPersist` may not. */
  #checkKeys(keys: readonly StateKey[]): void {
    const { taskIndex, taskCount } = this.#context;
    const seen = new Set<string>();
    for (const { partition, key } of keys) {
      if (seen.size === seen.add(key).size) {
        throw this.#misuse(`was given the key ${shorten(key, 200)} twice in one update. Combine its rows first`);
      }
      if (ownerOf(partition, taskCount) === taskIndex) continue;
      throw this.#misuse(`was given the key ${shorten(key, 200)} in a task that does not own it. Use partitionBy()`);
    }
  }

  async *#scan(): AsyncGenerator<[Values, Value][]> {
    const { taskIndex, taskCount } = this.#context;
    for await (const rows of this.#table.scan?.(partitionsOwnedBy(taskIndex, taskCount)) ?? []) {
      yield rows.map(({ key, value }) => [toPlain(parseJson(key)) as Values, this.#format.decode(value).value]);
    }
  }

  #misuse(message: string): Error {
    return new ExplainedError(`state "${this.#context.stateName}" ${message}`);
  }
}
