import type { Values } from "../../values/value.ts";
import { concatRows, keyReader, pickRow } from "../rows.ts";
import { type Fold, leadersFold } from "./aggregation.ts";
import { NO_ROWS, type Operator, type Rows, type Scope } from "./operator.ts";

/** One batch's rows, folded by key. A group is a position in flat lists, so that it costs no object of its own. */
export class Groups<S> {
  /** By what `keyReader` gives. */
  readonly positions = new Map<unknown, number>();
  readonly states: S[] = [];
  /** Each group's key: its one value, if that is text, and otherwise a row. */
  readonly #keys: (string | Values)[] = [];
  readonly #indexes: readonly number[];
  readonly #keyOf: (row: Values) => unknown;
  readonly #fold: Fold<S>;

  constructor(indexes: readonly number[], fold: Fold<S>) {
    this.#indexes = indexes;
    this.#keyOf = keyReader(indexes);
    this.#fold = fold;
  }

  take(rows: Rows): Rows {
    const { positions, states } = this;
    const fold = this.#fold;
    const keyOf = this.#keyOf;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] as Values;
      const id = keyOf(row);
      const position = positions.get(id);
      if (position === undefined) this.#add(id, row);
      else states[position] = fold.next(states[position] as S, row);
    }
    return NO_ROWS;
  }

  /** The values of the grouped fields, as the group's first row spelt them. */
  keyAt(position: number): Values {
    const key = this.#keys[position] as string | Values;
    return typeof key === "string" ? [key] : key;
  }

  /** Each group's key, followed by its results. */
  results(): Rows {
    const rows: Values[] = [];
    for (let position = 0; position < this.states.length; position++) {
      const key = this.keyAt(position);
      for (const result of this.#fold.results(this.states[position] as S)) rows.push(concatRows(key, result));
    }
    return rows;
  }

  #add(id: unknown, row: Values): void {
    const indexes = this.#indexes;
    const only = indexes.length === 1 && row[indexes[0] as number];
    this.positions.set(id, this.states.length);
    this.#keys.push(typeof only === "string" ? only : pickRow(row, indexes));
    this.states.push(this.#fold.first(row));
  }
}

/** `answersEmpty` says whether this task gives a result for a batch that brought it no rows. */
export function aggregate(indexes: readonly number[], fold: Fold, answersEmpty: (scope: Scope) => boolean): Operator {
  return {
    stage(scope) {
      const groups = new Groups(indexes, fold);
      return {
        take: (rows) => groups.take(rows),
        finish: () =>
          groups.states.length === 0 && answersEmpty(scope) ? fold.results(fold.empty()) : groups.results(),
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
        finish: () => groups.states.flatMap((state) => fold.results(state)),
      };
    },
  };
}
