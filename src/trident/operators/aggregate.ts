import type { Values } from "../../values/value.ts";
import { concatRows, keyReader, pickRow } from "../rows.ts";
import { type Fold, leadersFold } from "./aggregation.ts";
import { NO_ROWS, type Operator, type Rows, type Scope } from "./operator.ts";

export interface Group<S> {
  /** The values of the grouped fields, as the group's first row spelt them. */
  readonly key: Values;
  state: S;
}

/** One batch's rows, folded by key. */
export class Groups<S> {
  readonly byKey = new Map<unknown, Group<S>>();
  readonly #indexes: readonly number[];
  readonly #keyOf: (row: Values) => unknown;
  readonly #fold: Fold<S>;

  constructor(indexes: readonly number[], fold: Fold<S>) {
    this.#indexes = indexes;
    this.#keyOf = keyReader(indexes);
    this.#fold = fold;
  }

  take(rows: Rows): Rows {
    const [byKey, fold, keyOf] = [this.byKey, this.#fold, this.#keyOf];
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] as Values;
      const id = keyOf(row);
      const group = byKey.get(id);
      if (group === undefined) byKey.set(id, { key: pickRow(row, this.#indexes), state: fold.first(row) });
      else group.state = fold.next(group.state, row);
    }
    return NO_ROWS;
  }

  /** Each group's key, followed by its results. */
  results(): Rows {
    const rows: Values[] = [];
    for (const { key, state } of this.byKey.values()) {
      for (const result of this.#fold.results(state)) rows.push(concatRows(key, result));
    }
    return rows;
  }
}

/** `answersEmpty` says whether this task gives a result for a batch that brought it no rows. */
export function aggregate(indexes: readonly number[], fold: Fold, answersEmpty: (scope: Scope) => boolean): Operator {
  return {
    stage(scope) {
      const groups = new Groups(indexes, fold);
      return {
        take: (rows) => groups.take(rows),
        finish: () => (groups.byKey.size === 0 && answersEmpty(scope) ? fold.results(fold.empty()) : groups.results()),
      };
    },
  };
}

/** Keeps each group's first `limit` rows in an order, whole. */
export function leaders(
  indexes: readonly number[],
  limit: number,
  compare: (a: Values, b: Values) => number,
): Operator {
  const fold = leadersFold(limit, compare);
  return {
    stage() {
      const groups = new Groups(indexes, fold);
      return {
        take: (rows) => groups.take(rows),
        finish: () => [...groups.byKey.values()].flatMap(({ state }) => fold.results(state)),
      };
    },
  };
}
