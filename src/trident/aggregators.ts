// The three kinds of aggregator, and the ready-made ones.

import { ExplainedError } from "../engine/errors.ts";
import type { Emitted, Fields } from "../topology/component.ts";
import { type FieldList, fieldNames, type StreamsOf } from "../topology/definition.ts";
import { describe } from "../topology/describe.ts";
import { toPlain } from "../values/admit.ts";
import { narrowInteger, type Value } from "../values/value.ts";
import { numberIn } from "../windowing/aggregates.ts";
import type { Numeric } from "../windowing/exact-sum.ts";

/** The type of a row that has these fields. */
export type RowOf<List> = StreamsOf<never, { readonly default: List }>["default"];

export type Emit<F> = (row: Emitted<F>) => void;

/** Runs before the shuffle too, so `combine` must be associative and commutative. It must not change its arguments. */
export interface Combiner<F = Fields, V extends Value = Value> {
  readonly init: (row: F) => V;
  combine(a: V, b: V): V;
  /** The result for no rows. */
  zero(): V;
}

/** Folds rows into a value, after the shuffle. `reduce` must not change `value`, which may be a state's own. */
export interface Reducer<F = Fields, V extends Value = Value> {
  init(): V;
  readonly reduce: Reduce<F, V>;
}

// A method's value may be of any narrower type, while the row is checked strictly.
type Reduce<F, V> = { method(value: V, row: F): V }["method"] & ((value: never, row: F) => unknown);

/** Emits any number of rows with the fields `Out`, from a working state of any kind. */
export interface Aggregator<F = Fields, Out = Fields> {
  readonly fields: readonly string[];
  init(emit: Emit<Out>): unknown;
  readonly aggregate: (state: never, row: F, emit: Emit<Out>) => void;
  complete(state: never, emit: Emit<Out>): void;
}

/** Makes a `Combiner`, with its types inferred. */
export function combiner<F, V extends Value>(parts: {
  init(row: F): V;
  combine(a: NoInfer<V>, b: NoInfer<V>): NoInfer<V>;
  zero(): NoInfer<V>;
}): Combiner<F, NoInfer<V>> {
  return parts;
}

/** Makes a `Reducer`, with its types inferred. */
export function reducer<F, V extends Value>(parts: { init(): V; reduce(value: V, row: F): V }): Reducer<F, NoInfer<V>> {
  return parts;
}

/** Makes an `Aggregator`, with its types inferred. */
export function aggregator<F, const Outputs extends FieldList, S>(parts: {
  readonly outputs: Outputs;
  init(emit: Emit<NoInfer<RowOf<Outputs>>>): S;
  aggregate(state: S, row: F, emit: Emit<NoInfer<RowOf<Outputs>>>): void;
  complete(state: S, emit: Emit<NoInfer<RowOf<Outputs>>>): void;
}): Aggregator<F, RowOf<Outputs>> {
  return { ...parts, fields: fieldNames(parts.outputs ?? []) };
}

/** Counts rows. */
export function count(): Combiner<unknown, number> {
  return reading([], { init: () => 1, combine: (a, b) => add(a, b) as number, zero: () => 0 });
}

/** The total of a field. Skips nulls and blanks, and reads a number that came as text. Integers are added exactly: a sum past 2^53 is a bigint. */
export function sum<const Name extends string>(field: Name): Combiner<Readonly<Record<Name, Value>>, Numeric> {
  const init = (row: Readonly<Record<Name, Value>>): Numeric => {
    const value: Value = row[field] ?? 0;
    if (typeof value === "number" || typeof value === "bigint") return value;
    const spelt = typeof value === "string" ? numberIn(value.trim() || 0) : undefined;
    if (spelt !== undefined) return toPlain(spelt) as Numeric;
    const fix = "Convert it, or leave its row out, in a step before";
    throw new ExplainedError(`sum("${field}") was given ${describe(value)}, which is no number. ${fix}`);
  };
  return reading([field], { init, combine: add, zero: () => 0 });
}

/** The least of numbers or of text. Skips nulls, and gives null if there is nothing else. */
export function min<const Name extends string>(field: Name): Combiner<Readonly<Record<Name, Value>>> {
  return extreme(field, -1);
}

/** The greatest, as `min` gives the least. */
export function max<const Name extends string>(field: Name): Combiner<Readonly<Record<Name, Value>>> {
  return extreme(field, 1);
}

function extreme<Name extends string>(field: Name, sign: number): Combiner<Readonly<Record<Name, Value>>> {
  const combine = (a: Value, b: Value) => (a === null || (b !== null && sign * compareValues(b, a) > 0) ? b : a);
  return reading([field], { init: (row) => row[field], combine, zero: () => null });
}

function reading<F, V extends Value>(reads: readonly string[], parts: Combiner<F, V>): Combiner<F, V> {
  return Object.assign(parts, { reads });
}

/** The only fields that a ready-made aggregator needs. Undefined for a user's own, which may need any. */
export function fieldsReadBy(aggregator: unknown): readonly string[] | undefined {
  return (aggregator as { readonly reads?: readonly string[] } | undefined)?.reads;
}

function add(a: Numeric, b: Numeric): Numeric {
  if (typeof a === "number" && typeof b === "number" && Math.abs(a + b) <= Number.MAX_SAFE_INTEGER) return a + b;
  // Only a stored value can be anything else.
  if (typeof a !== "number" && typeof a !== "bigint") {
    const fix = "It was written with other aggregates: declare those again, or give the state another name";
    throw new ExplainedError(`the state holds ${describe(a)}, which cannot be added to. ${fix}`);
  }
  const isExact = (value: Numeric) => typeof value === "bigint" || Number.isSafeInteger(value);
  return isExact(a) && isExact(b) ? narrowInteger(BigInt(a) + BigInt(b)) : Number(a) + Number(b);
}

/** Orders numbers by value, and text by code unit. */
export function compareValues(a: Value, b: Value): number {
  const kindOf = (value: Value) => (typeof value === "bigint" ? "number" : typeof value);
  if (kindOf(a) !== kindOf(b) || kindOf(a) === "object") {
    throw new ExplainedError(`${describe(a)} and ${describe(b)} cannot be put in order. Give numbers, or text`);
  }
  return (a as number) < (b as number) ? -1 : Number((a as number) > (b as number));
}
