// The fields that a window reads and emits, as the compiler infers them from its options.
import type { Fields } from "../topology/component.ts";
import type { Value } from "../values/value.ts";

type Names<Given> = Given extends string ? Given : Given extends readonly (infer Name extends string)[] ? Name : never;
type Having<Name extends PropertyKey, T = Value> = { readonly [Each in Name]: T };

type Key<O> = O extends { key: infer Given } ? Names<Given> : never;
type Time<O> = O extends { time: { field: infer Name } } ? Names<Name> : never;
type Measured<O> = O extends { aggregate: infer All } ? FieldsOfMeasure<All[keyof All]> : never;
type FieldsOfMeasure<Measure> = Measure extends object ? Names<Measure[keyof Measure]> : never;

/** The sides of a join have names of their own, which validation checks. */
export type FieldsRead<O> = O extends { join: unknown } ? unknown : Having<Key<O> | Time<O> | Measured<O>>;

type Bounds<O> = O extends { length: number }
  ? never
  : O extends { bounds: infer Given }
    ? Names<Given>
    : "start" | "end";

type Outcome<Measure> = Measure extends "count"
  ? number
  : Measure extends { top: number }
    ? readonly Fields[]
    : Measure extends { mean: string }
      ? number | null
      : Measure extends { sum: string }
        ? number | bigint
        : number | bigint | null;

type Joined<Side> = Side extends { fields: infer Given }
  ? Given extends readonly unknown[]
    ? Names<Given>
    : keyof Given
  : never;

type Body<O> = O extends { aggregate: infer All }
  ? { readonly [Name in keyof All]: Outcome<All[Name]> }
  : O extends { join: readonly (infer Side)[] }
    ? Having<Joined<Side>>
    : Having<"tuples", readonly Fields[]>;

export type ResultOf<O> = Having<Bounds<O>, string> & Having<Key<O>> & Body<O>;

export type StrayStreams = {
  readonly late: { readonly tuple: Fields; readonly watermark: string };
  readonly rejected: { readonly tuple: Fields; readonly reason: string };
};
