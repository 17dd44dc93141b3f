// What a window keeps of its tuples, and the results that it makes of that.
import type { Origin } from "../engine/tuple.ts";
import { keyText } from "../state/key-text.ts";
import { toPlain } from "../values/admit.ts";
import { encodeJson, preview } from "../values/json-encode.ts";
import { parseJson } from "../values/json-parse.ts";
import { type Exact, OrderedObject, ValueError } from "../values/value.ts";
import { type Aggregate, aggregateOf, numberIn } from "./aggregates.ts";
import { sideOf } from "./inputs.ts";
import type { Side, WindowPlan } from "./options.ts";
import type { Fold } from "./series.ts";

export type Row = readonly Exact[];

export interface Contents<Held = unknown, Item = unknown> extends Fold<Held, Item> {
  /** The reader throws a `ValueError` for values that the window cannot use, before anything has changed. */
  readerFor(origin: Origin): (values: Row) => Item;
  /** The values that follow the bounds and the key, for each of a window's results. */
  results(parts: readonly Held[]): Row[];
  encode(held: Held): string;
  decode(stored: Exact): Held;
}

const TUPLES_PER_SLICE = 64;

export function contentsOf(plan: WindowPlan): Contents {
  if (plan.aggregate) return aggregated(Object.values(plan.aggregate).map(aggregateOf));
  return plan.join ? joined(plan, plan.join) : listed;
}

/** A tuple as a map of its fields. */
export function mapOf(fields: readonly string[], values: Row): Exact {
  return new OrderedObject(fields.map((field, index) => [field, values[index] as Exact]));
}

/** An item is a number and a label for each aggregate in turn. */
function aggregated(aggregates: readonly Aggregate[]): Contents<unknown[], Row> {
  return {
    readerFor({ fields }) {
      const readers = aggregates.flatMap(({ numberField, labelField }) => [
        numberField === undefined ? nothing : numberReader(numberField, fields.indexOf(numberField)),
        labelField === undefined ? nothing : labelReader(fields.indexOf(labelField)),
      ]);
      return (values) => readers.map((read) => read(values));
    },
    create: () => aggregates.map((aggregate) => aggregate.create()),
    add(held, item) {
      for (let index = 0; index < aggregates.length; index++) {
        const aggregate = aggregates[index] as Aggregate;
        const number = item[2 * index] as Exact;
        if (number === null && aggregate.numberField !== undefined) continue;
        held[index] = aggregate.add(held[index], number, item[2 * index + 1] as Exact);
      }
      return held;
    },
    results: (parts) => [aggregates.map((aggregate, index) => aggregate.result(parts.map((part) => part[index])))],
    encode: (held) => encodeJson(aggregates.map((aggregate, index) => aggregate.save(held[index]))),
    decode: (stored) => aggregates.map((aggregate, index) => aggregate.load((stored as Row)[index] as Exact)),
  };
}

const nothing = (): Exact => null;

function numberReader(field: string, index: number): (values: Row) => Exact {
  return (values) => {
    const value = values[index] as Exact;
    // An empty cell of a CSV file.
    if (value === null || (typeof value === "string" && value.trim() === "")) return null;
    const number = numberIn(value);
    if (number !== undefined) return number;
    throw new ValueError(`its field "${field}" is ${preview(value, 100)}. It must be a finite number, or null`);
  };
}

function labelReader(index: number): (values: Row) => Exact {
  return (values) => {
    const label = values[index] as Exact;
    // Throws for a label that cannot be compared or stored.
    if (typeof label === "object") keyText(toPlain(label));
    return label;
  };
}

/** Tuples are kept as JSON text, which is compact, and ready to be stored. */
const texts = {
  maxSize: TUPLES_PER_SLICE,
  create: (): string[] => [],
  add(held: string[], text: string) {
    held.push(text);
    return held;
  },
  encode: (held: string[]) => `[${held.join()}]`,
  decode: (stored: Exact) => (stored as Row).map((each) => encodeJson(each)),
};

function textOf(value: Exact): string {
  return encodeJson(value, () => {
    throw new ValueError("it holds bytes, and open windows are stored as JSON. Use text, such as base64");
  });
}

function parseAll(parts: readonly string[][]): Row {
  return parts.flatMap((part) => parseJson(texts.encode(part), Number.POSITIVE_INFINITY) as Row);
}

const listed: Contents<string[], string> = {
  ...texts,
  readerFor: (origin) => (values) => textOf(mapOf(origin.fields, values)),
  results: (parts) => [[parseAll(parts)]],
};

/** An item is the number of its side, followed by the fields that this side gives. */
function joined(plan: WindowPlan, sides: readonly Side[]): Contents<string[], string> {
  return {
    ...texts,
    readerFor({ component, stream, fields }) {
      const side = sideOf(plan, { from: component, stream }) as Side;
      const [number, indexes] = [sides.indexOf(side), side.fields.map(([, field]) => fields.indexOf(field))];
      return (values) => textOf([number, ...indexes.map((index) => values[index] as Exact)]);
    },
    results(parts) {
      const found = sides.map((): Row[] => []);
      for (const [number, ...values] of parseAll(parts) as Row[]) found[number as number]?.push(values);
      for (const [number, { optional, fields }] of sides.entries()) {
        if (found[number]?.length !== 0) continue;
        if (!optional) return [];
        found[number] = [fields.map(nothing)];
      }
      return found.reduce((rows, others) => rows.flatMap((row) => others.map((other) => [...row, ...other])));
    },
  };
}
