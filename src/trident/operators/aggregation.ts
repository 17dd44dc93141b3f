// Any mix of aggregators, as one fold over rows.
import type { Fields } from "../../topology/component.ts";
import type { Value, Values } from "../../values/value.ts";
import { type Aggregator, type Combiner, fieldsReadBy, type Reducer } from "../aggregators.ts";
import { admitRow, concatRows, objectReader, rowWriter } from "../rows.ts";
import type { Rows } from "./operator.ts";

const NO_FIELDS: Fields = Object.freeze({});

/** A working state is opaque, and belongs to one group of one batch. */
export interface Fold<S = unknown> {
  first(row: Values): S;
  next(state: S, row: Values): S;
  /** The state for no rows. */
  empty(): S;
  results(state: S): Rows;
}

/** An aggregator, with the fields that it emits. */
export type Part = { readonly fields: readonly string[] } & (
  | { readonly kind: "combiner"; readonly code: Combiner }
  | { readonly kind: "reducer"; readonly code: Reducer }
  | { readonly kind: "general"; readonly code: Aggregator }
);

/** Folds rows that have `fields`. The results of several parts are multiplied with each other. */
export function foldOf(parts: readonly Part[], fields: readonly string[]): Fold {
  const read = objectReader(fields);
  return chain(parts.map((part) => partFold(part, read)));
}

/** Folds the results of `foldOf` for combiners. They start at the index `offset` of each row. */
export function partialsFold(parts: readonly Part[], offset: number): Fold {
  return chain(parts.map(({ code }, at) => combining(code as Combiner, (row) => row[offset + at] as Value)));
}

function partFold(part: Part, read: (row: Values) => Fields): Fold {
  if (part.kind === "general") return generalFold(part.code, read);
  if (part.kind === "combiner") {
    const { code } = part;
    const readsNothing = fieldsReadBy(code)?.length === 0;
    return combining(code, readsNothing ? () => code.init(NO_FIELDS) : (row) => code.init(read(row)));
  }
  const { code } = part;
  const fold: Fold<Value> = {
    first: (row) => code.reduce(code.init(), read(row)),
    next: (value, row) => code.reduce(value, read(row)),
    empty: () => code.init(),
    results: oneValue,
  };
  return fold;
}

function combining(code: Combiner, first: (row: Values) => Value): Fold<Value> {
  return { first, next: (value, row) => code.combine(value, first(row)), empty: () => code.zero(), results: oneValue };
}

function oneValue(value: Value): Rows {
  return [admitRow([value])];
}

interface Working {
  readonly state: never;
  readonly rows: Rows;
  emit(row: unknown): void;
}

function generalFold(code: Aggregator, read: (row: Values) => Fields): Fold<Working> {
  const write = rowWriter(code.fields);
  const empty = (): Working => {
    const rows: Values[] = [];
    const emit = (row: unknown) => void rows.push(write(row));
    return { state: code.init(emit) as never, rows, emit };
  };
  const next = (working: Working, row: Values) => {
    code.aggregate(working.state, read(row), working.emit);
    return working;
  };
  const results = ({ state, rows, emit }: Working) => {
    code.complete(state, emit);
    return rows;
  };
  return { first: (row) => next(empty(), row), next, empty, results };
}

function chain(folds: readonly Fold[]): Fold {
  if (folds.length === 1) return folds[0] as Fold;
  const chained: Fold<unknown[]> = {
    first: (row) => folds.map((fold) => fold.first(row)),
    next(states, row) {
      for (let at = 0; at < folds.length; at++) states[at] = (folds[at] as Fold).next(states[at], row);
      return states;
    },
    empty: () => folds.map((fold) => fold.empty()),
    results: (states) => folds.map((fold, at) => fold.results(states[at])).reduce(product, [[]]),
  };
  return chained;
}

function product(lefts: Rows, rights: Rows): Rows {
  return lefts.flatMap((left) => rights.map((right) => concatRows(left, right)));
}

/** Keeps the first `limit` rows in an order. Among equals, the earliest. */
export function leadersFold(limit: number, compare: (a: Values, b: Values) => number): Fold<Values[]> {
  const results = (rows: Values[]) => rows.sort(compare).slice(0, limit);
  const next = (rows: Values[], row: Values) => (rows.push(row) > 2 * limit + 64 ? results(rows) : rows);
  return { first: (row) => [row], next, empty: () => [], results };
}

/** Keeps the rows as they are. */
export const COLLECTING: Fold<Values[]> = {
  first: (row) => [row],
  next(rows, row) {
    rows.push(row);
    return rows;
  },
  empty: () => [],
  results: (rows) => rows,
};
