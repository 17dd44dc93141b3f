// Windows across batches. They move while a batch commits, so they see each row once, and in txid order.
import { StartError } from "../../engine/errors.ts";
import type { StateStore, StoreSpec } from "../../topology/state-store.ts";
import type { Value, Values } from "../../values/value.ts";
import { CountWindows } from "../../windowing/count-windows.ts";
import type { Fired, Fold, Rules, Slice } from "../../windowing/series.ts";
import { sliding } from "../../windowing/shapes.ts";
import { TimeWindows } from "../../windowing/time-windows.ts";
import type { Combiner } from "../aggregators.ts";
import type { StateContext } from "../contracts.ts";
import { admitRow, concatRows, keyReader, objectReader, pickRow } from "../rows.ts";
import { foldOf, type Part } from "./aggregation.ts";
import { gathering, type Header, type Operator, type Rows } from "./operator.ts";
import { committing } from "./persist.ts";
import { type Loaded, SliceStore, type WindowKey } from "./slice-store.ts";

/** A slice is stored whole with each change, so one of rows is kept short. */
const SLICE_ROWS = 256;

export interface WindowPlan {
  readonly unit: "rows" | "ms";
  readonly length: number;
  readonly slide: number;
  readonly store: StoreSpec | StateStore | undefined;
  readonly keys: readonly number[];
  readonly parts: readonly Part[];
  /** Those of whole rows. Without them, the rows are keys with their combiners' partial results. */
  readonly fields: readonly string[] | undefined;
}

/** What a slice holds: its rows, or its combiners' results so far. */
type Held = Value[];

interface Holding extends Fold<Held, Values> {
  results(parts: readonly Held[]): Rows;
}

/** Takes one batch's rows, and calls `fire` for each window that ends. */
type Advance = (rows: Rows, batch: Header, fire: (window: Fired<WindowKey, Held>) => void) => void;

export async function window(plan: WindowPlan, context: StateContext): Promise<Operator> {
  const { unit, length, slide, keys, parts, fields } = plan;
  const table = await context.openTable(context.stateName, plan.store);
  if (!table.scan) {
    await table.close();
    throw new StartError(
      `the store of window "${context.stateName}" cannot list its keys. Give it another, as "store"`,
    );
  }
  const isCombined = parts.every(({ kind }) => kind === "combiner");
  const kept = isCombined ? parts.flatMap((part) => part.fields) : fields;
  const shape = `${length} ${unit} every ${slide} of [${kept?.join(", ")}], by ${keys.length} fields`;
  const store = new SliceStore<Held>(table, context.stateName, shape, context);
  const holding = isCombined ? combined(plan) : collected(plan);
  const rules = { shape: sliding(length, slide), fold: holding, watcher: store };
  let ready: { readonly txid: number; readonly advance: Advance } | undefined;

  async function write(rows: Rows, batch: Header): Promise<Rows> {
    let advance = ready?.txid === batch.txid ? ready.advance : undefined;
    ready = undefined;
    advance ??= (unit === "ms" ? inTime : inRows)(rules, keys, await store.load(batch), batch);
    const results: Values[] = [];
    advance(rows, batch, ({ key, start, end, parts }) => {
      const lead = unit === "ms" ? concatRows(key.values, [start, end]) : key.values;
      for (const result of holding.results(parts)) results.push(concatRows(lead, result));
    });
    await store.save(batch);
    ready = { txid: batch.txid + 1, advance };
    return results;
  }

  return committing(store, context, (batch) => gathering((rows) => write(rows, batch)));
}

type WindowRules = Rules<WindowKey, Held, Values>;

/** A row's time is that of its batch. */
function inTime(rules: WindowRules, keys: readonly number[], loaded: Loaded<Held>, first: Header): Advance {
  const [windows, keyOf] = [new TimeWindows(rules), windowKeyReader(keys)];
  for (const [key, slices] of byKey(loaded, keys)) windows.restore(key, slices, first.previousMs);
  return (rows, { timeMs, isLast }, fire) => {
    const fireThrough = (watermark: number) => {
      for (let fired = windows.fire(watermark); fired.length > 0; fired = windows.fire(watermark)) fired.forEach(fire);
    };
    fireThrough(timeMs);
    for (const row of rows) windows.add(keyOf(row), timeMs, row);
    if (isLast) fireThrough(Number.POSITIVE_INFINITY);
  };
}

function inRows(rules: WindowRules, keys: readonly number[], loaded: Loaded<Held>): Advance {
  const [windows, keyOf] = [new CountWindows(rules), windowKeyReader(keys)];
  for (const [key, slices] of byKey(loaded, keys)) windows.restore(key, slices);
  return (rows, { isLast }, fire) => {
    for (const row of rows) {
      const fired = windows.add(keyOf(row), row);
      if (fired) fire(fired);
    }
    if (isLast) for (const fired of windows.flush()) fire(fired);
  };
}

function windowKeyReader(indexes: readonly number[]): (row: Values) => WindowKey {
  const idOf = keyReader(indexes);
  return (row) => {
    const id = idOf(row);
    return { id: typeof id === "string" ? id : `\0${id}`, values: pickRow(row, indexes) };
  };
}

function byKey(loaded: Loaded<Held>, keys: readonly number[]): Iterable<readonly [WindowKey, Slice<Held>[]]> {
  const keyOf = windowKeyReader([...keys.keys()]);
  const groups = new Map<string, readonly [WindowKey, Slice<Held>[]]>();
  for (const [values, slice] of loaded) {
    const key = keyOf(values);
    if (!groups.has(key.id)) groups.set(key.id, [key, []]);
    groups.get(key.id)?.[1].push(slice);
  }
  return groups.values();
}

function combined({ parts, keys, fields }: WindowPlan): Holding {
  const [codes, read] = [parts.map(({ code }) => code as Combiner), objectReader(fields ?? [])];
  const merge = (a: Held, b: Held) =>
    a.length === 0 ? b : codes.map((code, at) => code.combine(a[at] as Value, b[at] as Value));
  return {
    create: () => [],
    add: (held, row) => merge(held, fields ? codes.map((code) => code.init(read(row))) : row.slice(keys.length)),
    results: (slices) => [admitRow(slices.reduce(merge))],
  };
}

function collected({ parts, fields }: WindowPlan): Holding {
  const fold = foldOf(parts, fields as string[]);
  return {
    maxSize: SLICE_ROWS,
    create: () => [],
    add(held, row) {
      held.push(row);
      return held;
    },
    results: (slices) => fold.results((slices.flat() as Values[]).reduce(fold.next, fold.empty())),
  };
}
