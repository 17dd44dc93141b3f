import type { Values } from "../../values/value.ts";
import { concatRows, nulls, pickRow } from "../rows.ts";
import { Groups } from "./aggregate.ts";
import { COLLECTING } from "./aggregation.ts";
import type { Operator, Rows } from "./operator.ts";

export interface Side {
  readonly keys: readonly number[];
  /** The indexes of its other fields. */
  readonly rest: readonly number[];
  /** Whether a key that only the other side has gives rows, with nulls for this one. */
  readonly mayBeMissing: boolean;
}

/** Within one batch: the key, the rest of the left row, and the rest of the right one, for each pair. */
export function join(left: Side, right: Side): Operator {
  return {
    stage() {
      const [lefts, rights] = [new Groups(left.keys, COLLECTING), new Groups(right.keys, COLLECTING)];
      const finish = () => {
        const rows: Values[] = [];
        for (const id of new Set([...lefts.positions.keys(), ...rights.positions.keys()])) {
          const [atLeft = -1, atRight = -1] = [lefts.positions.get(id), rights.positions.get(id)];
          const key = atLeft === -1 ? rights.keyAt(atRight) : lefts.keyAt(atLeft);
          const matches = restsOf(right, rights.states[atRight]);
          for (const rest of restsOf(left, lefts.states[atLeft])) {
            const start = concatRows(key, rest);
            for (const match of matches) rows.push(concatRows(start, match));
          }
        }
        return rows;
      };
      return { take: (rows, input) => (input === 0 ? lefts : rights).take(rows), finish };
    },
  };
}

function restsOf({ rest, mayBeMissing }: Side, rows: Rows | undefined): Rows {
  return rows?.map((row) => pickRow(row, rest)) ?? (mayBeMissing ? [nulls(rest.length)] : []);
}
