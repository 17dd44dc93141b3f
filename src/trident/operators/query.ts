// Steps that read a state, in its own tasks. They never wait for a commit.
import type { Fields } from "../../topology/component.ts";
import type { Values } from "../../values/value.ts";
import type { MapState, State } from "../contracts.ts";
import { admitRow, concatRows, objectReader, rowWriter, valuesAt } from "../rows.ts";
import { type Operator, stateless, whenKnown } from "./operator.ts";
import type { Layout } from "./persist.ts";

/** Appends what is stored under the key at `indexes`, or nulls. */
export function lookUp(state: MapState, indexes: readonly number[], layout: Layout): Operator {
  return stateless((rows) =>
    whenKnown(state.multiGet(rows.map((row) => valuesAt(row, indexes))), (found) =>
      rows.map((row, index) => concatRows(row, admitRow(layout.unpack(found[index]).map((value) => value ?? null)))),
    ),
  );
}

export type Query = (state: State, rows: Fields[], emit: (index: number, row: unknown) => void) => unknown;

export function queryWith(state: State, query: Query, fields: readonly string[], outputs: readonly string[]): Operator {
  const [read, write] = [objectReader(fields), rowWriter(outputs)];
  return stateless((rows) => {
    const results: Values[] = [];
    const emit = (index: number, emitted: unknown) => {
      const row = rows[index];
      if (row === undefined) throw new RangeError(`emit takes the index of a row, below ${rows.length}, not ${index}`);
      results.push(concatRows(row, write(emitted)));
    };
    return whenKnown(query(state, rows.map(read), emit), () => results);
  });
}
