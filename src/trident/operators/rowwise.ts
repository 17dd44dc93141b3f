// Steps that take each row by itself.
import { EmitError, ExplainedError } from "../../engine/errors.ts";
import { isPromise } from "../../engine/task.ts";
import type { Fields } from "../../topology/component.ts";
import { describe } from "../../topology/describe.ts";
import type { Values } from "../../values/value.ts";
import type { BatchFunction, FunctionContext } from "../contracts.ts";
import type { OperatorContext } from "../graph.ts";
import { checkedRow, concatRows, objectReader, pickRow, rowWriter } from "../rows.ts";
import { type Operator, type Rows, stateless, visitRows, whenKnown } from "./operator.ts";

type Names = readonly string[];
export type RowFunction = (row: Fields, emit: (emitted: unknown) => void) => unknown;

export function each(fields: Names, outputs: Names, call: RowFunction, context: OperatorContext): Operator {
  const [read, write] = [objectReader(fields), rowWriter(outputs)];
  return stateless((rows) => {
    const results: Values[] = [];
    let current: Values | undefined;
    const emit = (emitted: unknown) => {
      if (current) results.push(concatRows(current, write(emitted)));
      // Its batch has gone on without it, and a throw would reach only a timer or a stray promise.
      else
        context.abort(
          new ExplainedError(
            `each() emitted ${describe(emitted)} after its function had returned. Await the work that emits`,
          ),
        );
    };
    const visit = (row: Values) => {
      current = row;
      return call(read(row), emit);
    };
    return whenKnown(visitRows(rows, visit, results), () => {
      current = undefined;
      return results;
    });
  });
}

export function filter(fields: Names, test: (row: Fields) => unknown): Operator {
  return byResult(fields, test, (isKept, results, row) => isKept && results.push(row));
}

export function peek(fields: Names, observe: (row: Fields) => unknown): Operator {
  const read = objectReader(fields);
  return stateless((rows) => visitRows(rows, (row) => observe(read(row)), rows));
}

export function map(fields: Names, outputs: Names, call: (row: Fields) => unknown): Operator {
  const write = rowWriter(outputs);
  return byResult(fields, call, (result, results) => results.push(write(result)));
}

export function flatMap(fields: Names, outputs: Names, call: (row: Fields) => unknown): Operator {
  const write = rowWriter(outputs);
  return byResult(fields, call, (result, results) => {
    if (typeof result !== "object" || result === null || !(Symbol.iterator in result)) {
      throw new EmitError(`its function must return a list of rows, not ${describe(result)}`);
    }
    for (const emitted of result as Iterable<unknown>) results.push(write(emitted));
  });
}

export function project(indexes: readonly number[]): Operator {
  return stateless((rows) => rows.map((row) => pickRow(row, indexes)));
}

/** Hands on what comes by any edge. */
export function identity(): Operator {
  return stateless((rows) => rows);
}

function byResult(
  fields: Names,
  call: (row: Fields) => unknown,
  use: (result: unknown, results: Values[], row: Values) => unknown,
): Operator {
  const read = objectReader(fields);
  return stateless((rows) => {
    const results: Values[] = [];
    const later = async (result: Promise<unknown>, row: Values) => use(await result, results, row);
    const visit = (row: Values) => {
      const result = call(read(row));
      return isPromise(result) ? later(result, row) : use(result, results, row);
    };
    return visitRows(rows, visit, results);
  });
}

export type BatchUse = "each" | "flatMap" | "filter";

/** `indexes` are those of the fields that the function is given. */
export async function applyBatchFunction(
  definition: BatchFunction,
  use: BatchUse,
  indexes: readonly number[],
  context: FunctionContext,
): Promise<Operator> {
  const opened = await definition.open(context);

  async function take(rows: Rows): Promise<Rows> {
    const results: Values[] = [];
    const kept = new Set<number>();
    const given = rows.map((row) => pickRow(row, indexes));
    await opened.apply(given, (index, values) => {
      if (use === "filter") return void kept.add(index);
      const result = checkedRow(values, definition.fields);
      results.push(use === "each" ? concatRows(rows[index] as Values, result) : result);
    });
    return use === "filter" ? rows.filter((_, index) => kept.has(index)) : results;
  }

  return { ...stateless(take), close: () => opened.close?.() };
}
