// A task's open windows in its table. These rows are a stored format.
import { StartError } from "../engine/errors.ts";
import type { Saved } from "../state/checkpointer.ts";
import { newStamp, writeOrThrow } from "../state/stamp.ts";
import type { StateChange, StateKey, StateRow, StateTable } from "../topology/state-store.ts";
import { encodeJson, shorten } from "../values/json-encode.ts";
import { parseJson } from "../values/json-parse.ts";
import { PARTITIONS } from "../values/partition.ts";
import type { Exact } from "../values/value.ts";
import type { Contents, Row } from "./contents.ts";
import { storedKey, type WindowKey } from "./keys.ts";
import type { Slice, SliceWatcher } from "./series.ts";

const VERSION = 1;

/** A result that is not known to have been processed. */
export interface Result {
  readonly partition: number;
  readonly values: Row;
  /** Its key in the table, once it has been handed to that. */
  row?: string | undefined;
}

export interface Restored {
  readonly series: Iterable<{ readonly key: WindowKey; readonly slices: Slice<unknown>[] }>;
  readonly results: readonly Result[];
}

type Stored = { readonly version: number; readonly layout: string } & (
  | { readonly firedThrough: number }
  | { readonly result: Row }
  | (Slice<Exact> & { readonly key: Row; readonly tracked: boolean })
);

export class Journal implements Saved, SliceWatcher<WindowKey, unknown> {
  /** Whether any input has been tracked. If none was, no result is. */
  isTracked = false;
  /** How many tuples are in open windows. */
  held = 0;
  readonly #table: StateTable;
  readonly #contents: Contents;
  readonly #layout: string;
  readonly #stamp = newStamp();
  readonly #firedThrough = new Float64Array(PARTITIONS).fill(Number.NEGATIVE_INFINITY);
  #serial = 0;
  #results = new Set<Result>();
  #slices = new Map<Slice<unknown>, WindowKey>();
  #marks = new Set<number>();
  #gone: StateKey[] = [];

  /** `layout` stands for the options that give the rows their meaning. */
  constructor(table: StateTable, contents: Contents, layout: string) {
    this.#table = table;
    this.#contents = contents;
    this.#layout = layout;
  }

  async restore(partitions: readonly number[]): Promise<Restored> {
    if (!this.#table.scan)
      throw new StartError("its store cannot list its keys, as windows need. Use one such as lmdb");
    const series = new Map<string, { key: WindowKey; slices: [order: number[], slice: Slice<unknown>][] }>();
    const results: [order: number[], result: Result][] = [];
    for await (const rows of this.#table.scan(partitions)) {
      for (const row of rows) {
        const stored = this.#read(row);
        const order = (JSON.parse(row.key) as number[]).slice(2);
        if ("firedThrough" in stored) {
          if (stored.layout === this.#layout) this.#firedThrough[row.partition] = stored.firedThrough;
          else this.#remove(row.partition, row.key);
        } else if ("result" in stored) {
          results.push([order, { partition: row.partition, values: stored.result, row: row.key }]);
          this.isTracked = true;
        } else {
          const { start, end, size, held, tracked } = stored;
          const key = storedKey(row.partition, stored.key);
          if (!series.has(key.id)) series.set(key.id, { key, slices: [] });
          const slice = { start, end, size, held: this.#contents.decode(held), row: row.key };
          series.get(key.id)?.slices.push([order, slice]);
          this.isTracked ||= tracked;
          this.held += size;
        }
      }
    }
    // Before a mark of this layout can take the place of one of another.
    await this.save();
    const all = [...series.values()].map(({ key, slices }) => ({ key, slices: oldestFirst(slices) }));
    return { series: all, results: oldestFirst(results) };
  }

  /** Every window of the partition that ends at or before this has fired. */
  firedThrough(partition: number): number {
    return this.#firedThrough[partition] as number;
  }

  get lastFired(): number {
    return Math.max(...this.#firedThrough);
  }

  fired(partition: number, end: number): void {
    this.#firedThrough[partition] = end;
    this.#marks.add(partition);
  }

  /** Lets the next run take the same timestamps again. */
  forgetFirings(): void {
    for (const [partition, end] of this.#firedThrough.entries()) {
      if (end !== Number.NEGATIVE_INFINITY) this.#gone.push(markAt(partition));
    }
    this.#marks.clear();
  }

  changed(key: WindowKey, slice: Slice<unknown>): void {
    this.held++;
    this.#slices.set(slice, key);
  }

  dropped(key: WindowKey, slice: Slice<unknown>): void {
    this.held -= slice.size;
    this.#slices.delete(slice);
    this.#remove(key.partition, slice.row);
  }

  owe(result: Result): void {
    this.#results.add(result);
  }

  delivered(result: Result): void {
    this.#results.delete(result);
    this.#remove(result.partition, result.row);
  }

  get unsaved(): number {
    return this.#results.size + this.#slices.size + this.#marks.size + this.#gone.length;
  }

  /** A write of several rows need not be atomic. In this order, a crash at any point repeats results, and loses none. */
  async save(): Promise<void> {
    const steps: StateChange[][] = [
      Array.from(this.#results, (result) =>
        this.#row(this.#addressOf(result, "result", result.partition), `"result":${encodeJson(result.values)}`),
      ),
      Array.from(this.#slices, ([slice, key]) => this.#sliceRow(slice, key)),
      Array.from(this.#marks, (partition) =>
        this.#row(markAt(partition), `"firedThrough":${this.firedThrough(partition)}`),
      ),
      this.#gone.map((at) => ({ ...at, value: undefined })),
    ];
    [this.#results, this.#slices, this.#marks, this.#gone] = [new Set(), new Map(), new Set(), []];
    for (const changes of steps) if (changes.length > 0) await writeOrThrow(this.#table, changes, this.#stamp);
  }

  /** Open windows stay in memory. */
  trim(): void {}

  #read({ key, value }: StateRow): Stored {
    const stored = (value[0] === "{" ? parseJson(value, Number.POSITIVE_INFINITY) : {}) as unknown as Stored;
    const anew = "give the bolt a new id to start with no windows";
    if (typeof stored.layout !== "string" || typeof stored.version !== "number") {
      throw new StartError(`its state has the key ${shorten(key, 200)}, which no window stored. To keep it, ${anew}`);
    }
    if (stored.version > VERSION) {
      const reads = `this Shamal reads version ${VERSION}`;
      throw new StartError(`its windows are stored in format version ${stored.version}, and ${reads}. Upgrade Shamal`);
    }
    if (stored.layout !== this.#layout && !("firedThrough" in stored)) {
      throw new StartError(
        "it has open windows that were stored under another length, slide, gap, key, time field, result or grouping. " +
          `Put those options back, or ${anew}`,
      );
    }
    return stored;
  }

  #sliceRow(slice: Slice<unknown>, { partition, values }: WindowKey): StateChange {
    const { start, end, size, held } = slice;
    const members = `"tracked":${this.isTracked},"key":${encodeJson(values)},"start":${start},"end":${end},"size":${size}`;
    return this.#row(this.#addressOf(slice, "slice", partition), `${members},"held":${this.#contents.encode(held)}`);
  }

  #row({ partition, key }: StateKey, members: string): StateChange {
    return { partition, key, value: `{"version":${VERSION},"layout":"${this.#layout}",${members}}` };
  }

  #addressOf(thing: Pick<Result, "row">, kind: string, partition: number): StateKey {
    thing.row ??= JSON.stringify([kind, partition, this.#stamp, this.#serial++]);
    return { partition, key: thing.row };
  }

  #remove(partition: number, key: string | undefined): void {
    if (key !== undefined) this.#gone.push({ partition, key });
  }
}

function markAt(partition: number): StateKey {
  return { partition, key: `["fired",${partition}]` };
}

/** By stamp, and then by serial number. */
function oldestFirst<T>(entries: [order: number[], thing: T][]): T[] {
  entries.sort(([[a = 0, i = 0]], [[b = 0, j = 0]]) => a - b || i - j);
  return entries.map(([, thing]) => thing);
}
