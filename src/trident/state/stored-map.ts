import { ExplainedError } from "../../engine/errors.ts";
import type { StateChange, StateRow, StateTable } from "../../topology/state-store.ts";
import { toPlain } from "../../values/admit.ts";
import { shorten } from "../../values/json-encode.ts";
import { parseJson } from "../../values/json-parse.ts";
import { ownerOf, partitionOf, partitionsOwnedBy } from "../../values/partition.ts";
import type { Value, Values } from "../../values/value.ts";
import type { Batch, Guarantee, MapState, StateContext } from "../contracts.ts";
import type { BatchLog } from "./batch-log.ts";
import { idOf, Known, RowCache } from "./row-cache.ts";
import { encodeValue, ROW_FORMATS, type RowFormat } from "./row-formats.ts";

export interface StoredMapParts {
  readonly kind: Guarantee;
  readonly table: StateTable;
  readonly log: BatchLog;
  readonly cacheBytes: number;
}

/** What an attempt has written, which the cache learns at its commit. */
interface Written {
  readonly rows: readonly Known[];
  readonly values: readonly Value[];
  readonly texts: readonly string[];
}

const NOTHING: Written = { rows: [], values: [], texts: [] };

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
  #written = NOTHING;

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
    [this.#committed, this.#open, this.#written, this.#isOnRecord] = [undefined, undefined, NOTHING, !follows];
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
    const written = { rows, values: new Array<Value>(rows.length), texts: new Array<string>(rows.length) };
    const changes = rows.map((row, index): StateChange => {
      this.#claim(row, batch);
      const isApplied = this.#kind === "transactional" && row.txid === txid;
      const value = isApplied ? (row.value as Value) : update(row.value, index);
      const text = encodeValue(value);
      written.values[index] = value;
      written.texts[index] = text;
      return { partition: row.partition, key: row.key, value: this.#format.encode(txid, text, row.text) };
    });
    await this.#write(changes, batch);
    this.#written = written;
    return written.values.slice();
  }

  async commit(batch: Batch): Promise<void> {
    if (!this.#isOnRecord) await this.#log.advance(batch);
    const { rows, values, texts } = this.#written;
    for (let at = 0; at < rows.length; at++) {
      this.#cache.set(rows[at] as Known, batch.txid, values[at] as Value, texts[at] as string);
    }
    [this.#committed, this.#open, this.#written] = [batch, undefined, NOTHING];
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
    const missing = new Map<string, Known>();
    const found = keys.map((values) => {
      const id = idOf(values);
      const known = this.#cache.get(id) ?? missing.get(id);
      if (known) return known;
      const row = new Known(values, partitionOf(values, [...values.keys()]));
      missing.set(id, row);
      return row;
    });
    return missing.size === 0 ? found : this.#load([...missing.values()]).then(() => found);
  }

  async #load(rows: readonly Known[]): Promise<void> {
    const stored = await this.#table.get(rows.map(({ partition, key }) => ({ partition, key })));
    for (const [at, row] of rows.entries()) {
      if (!stored[at]) continue;
      const { txid, value } = this.#format.decode(stored[at].value);
      Object.assign(row, { txid, value, text: encodeValue(value) });
    }
  }

  /** `persistentAggregate` gives each key once, to its owner. An updater of `partitionPersist` may not. */
  #claim(row: Known, { attempt }: Batch): void {
    const { taskIndex, taskCount } = this.#context;
    if (row.claimedBy === attempt) {
      throw this.#misuse(`was given the key ${shorten(row.key, 200)} twice in one update. Combine its rows first`);
    }
    row.claimedBy = attempt;
    if (ownerOf(row.partition, taskCount) === taskIndex) return;
    throw this.#misuse(`was given the key ${shorten(row.key, 200)} in a task that does not own it. Use partitionBy()`);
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
