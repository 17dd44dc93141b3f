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
        for (const [id, { key }] of new Map([...rights.byKey, ...lefts.byKey])) {
          const matches = restsOf(right, rights.byKey.get(id)?.state);
          for (const rest of restsOf(left, lefts.byKey.get(id)?.state)) {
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
