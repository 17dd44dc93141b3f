// Keeps the slices of open windows between batches, exactly once: a replay starts from what the last commit left.
import { ExplainedError } from "../../engine/errors.ts";
import type { TaskContext } from "../../topology/component.ts";
import type { StateChange, StateKey, StateTable } from "../../topology/state-store.ts";
import { toPlain } from "../../values/admit.ts";
import { encodeJson } from "../../values/json-encode.ts";
import { parseJson } from "../../values/json-parse.ts";
import { partitionOf, partitionsOwnedBy } from "../../values/partition.ts";
import type { Value, Values } from "../../values/value.ts";
import type { Slice, SliceWatcher } from "../../windowing/series.ts";
import type { Batch } from "../contracts.ts";

const VERSION = 1;
const LAST: StateKey = { partition: 0, key: '"last"' };
/** Pairs of a txid and the attempt below which its writes are void, though they may still be arriving. */
const REPLAYS: StateKey = { partition: 0, key: '"replays"' };
const REPLAYS_KEPT = 100;

export interface WindowKey {
  readonly id: string;
  readonly values: Values;
}

type Content = readonly [key: Values, start: number, end: number, size: number, held: Value];

/** A stored format: the batch that wrote a row, with what it wrote and what was there. Null is no slice. */
type Row = readonly [txid: number, attempt: number, after: Content | null, before: Content | null];

interface Place extends StateKey {
  /** The slice as the last batch left it. */
  text: string;
}

export type Loaded<Held> = readonly (readonly [key: Values, slice: Slice<Held>])[];

/** Hears of one task's changes, and writes them as its batch commits. */
export class SliceStore<Held extends Value> implements SliceWatcher<WindowKey, Held> {
  readonly #table: StateTable;
  readonly #context: TaskContext;
  readonly #name: string;
  /** The window's size and aggregates, without which its slices mean nothing. */
  readonly #shape: string;
  readonly #places = new Map<Slice<Held>, Place>();
  /** The key of each slice that has changed; undefined for one that has gone. */
  readonly #changed = new Map<Slice<Held>, Values | undefined>();
  /** Rows that hold no slice, and that no replay can need. */
  #spent: StateKey[] = [];

  constructor(table: StateTable, name: string, shape: string, context: TaskContext) {
    this.#table = table;
    this.#name = name;
    this.#shape = shape;
    this.#context = context;
  }

  changed(key: WindowKey, slice: Slice<Held>): void {
    this.#changed.set(slice, key.values);
  }

  dropped(_key: WindowKey, slice: Slice<Held>): void {
    if (this.#places.has(slice)) this.#changed.set(slice, undefined);
    else this.#changed.delete(slice);
  }

  async lastBatch(): Promise<Pick<Batch, "txid" | "lineage"> | undefined> {
    const [row] = await this.#table.get([LAST]);
    const last = row && JSON.parse(row.value);
    if (last === undefined || (last.version === VERSION && last.shape === this.#shape)) return last;
    const error = new ExplainedError(
      last.version === VERSION
        ? `window "${this.#name}" was stored as ${last.shape}, and is now ${this.#shape}. Give it another name`
        : `window "${this.#name}" is stored in version ${last.version}, and this Shamal reads version ${VERSION}`,
    );
    this.#context.abort(error);
    throw error;
  }

  /** Forgets every change, and reads this task's slices as they were before `batch`, in the order of their making. */
  async load(batch: Batch): Promise<Loaded<Held>> {
    this.#places.clear();
    this.#changed.clear();
    this.#spent = [];
    const voidBelow = await this.#voidEarlierAttempts(batch);
    const loaded: { order: readonly [number, number]; key: Values; slice: Slice<Held> }[] = [];
    const { taskIndex, taskCount } = this.#context;
    for await (const rows of this.#table.scan?.(partitionsOwnedBy(taskIndex, taskCount)) ?? []) {
      for (const { partition, key, value } of rows) {
        if (!key.startsWith("[")) continue;
        const [txid, attempt, after, before] = toPlain(parseJson(value)) as Row;
        const isVoid = attempt < (voidBelow.get(txid) ?? 0);
        const content = isVoid ? before : after;
        if (content === null) {
          this.#spent.push({ partition, key });
          continue;
        }
        const [values, start, end, size, held] = content;
        const slice = { start, end, size, held: [...(held as Values)] as Value as Held };
        this.#places.set(slice, { partition, key, text: encodeJson(content) });
        if (isVoid) this.#changed.set(slice, values);
        loaded.push({ order: JSON.parse(key), key: values, slice });
      }
    }
    loaded.sort(({ order: a }, { order: b }) => a[0] - b[0] || a[1] - b[1]);
    return loaded.map(({ key, slice }) => [key, slice]);
  }

  async save({ txid, attempt, lineage }: Batch): Promise<void> {
    const changes: StateChange[] = this.#spent.splice(0).map((place) => ({ ...place, value: undefined }));
    for (const [slice, values] of this.#changed) {
      const place = this.#places.get(slice) ?? newPlace(values as Values, attempt, changes.length);
      const text = values ? encodeJson([values, slice.start, slice.end, slice.size, slice.held]) : "null";
      const { partition, key } = place;
      changes.push({ partition, key, value: `[${txid},${attempt},${text},${place.text}]` });
      if (values) this.#places.set(slice, { partition, key, text });
      else if (this.#places.delete(slice)) this.#spent.push({ partition, key });
    }
    this.#changed.clear();
    const last = JSON.stringify({ version: VERSION, shape: this.#shape, txid, lineage });
    await this.#write([...changes, { ...LAST, value: last }], attempt);
  }

  close(): Promise<void> {
    return this.#table.close();
  }

  async #voidEarlierAttempts({ txid, attempt }: Batch): Promise<Map<number, number>> {
    const [row] = await this.#table.get([REPLAYS]);
    const voidBelow = new Map<number, number>(row ? JSON.parse(row.value) : []).set(txid, attempt);
    await this.#write([{ ...REPLAYS, value: JSON.stringify([...voidBelow].slice(-REPLAYS_KEPT)) }], attempt);
    return voidBelow;
  }

  async #write(changes: readonly StateChange[], attempt: number): Promise<void> {
    if (await this.#table.write(changes, attempt)) return;
    throw new ExplainedError(`a newer attempt has written window "${this.#name}"`);
  }
}

function newPlace(values: Values, attempt: number, number: number): Place {
  const partition = partitionOf(values, [...values.keys()]);
  return { partition, key: `[${attempt},${number}]`, text: "null" };
}
