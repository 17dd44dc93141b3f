// What a step does at run time. Rows move in chunks, so that all but the work itself is paid once a chunk.
import { isPromise } from "../../engine/task.ts";
import type { Value, Values } from "../../values/value.ts";
import type { Batch, State } from "../contracts.ts";

/** Admitted values, in a list that nobody changes once it has been handed on. */
export type Rows = readonly Values[];

/** The rows that a call gives. Those of overlapping calls are handed on in the order of the calls. */
export type Outcome = Rows | Promise<Rows>;

export const NO_ROWS: Rows = Object.freeze([]);

/** A batch as every task knows it. For a DRPC request, `lineage` is its return info, and `txid` a hash of that. */
export interface Header extends Batch {
  /** Every attempt below this one has committed, or has been given up. */
  readonly floor: number;
  /** When the batch began, since 1970. A replay keeps it. */
  readonly timeMs: number;
  /** The same of the batch before it. */
  readonly previousMs: number;
  /** The input has ended, so windows close. */
  readonly isLast: boolean;
}

/** One step's view of one attempt. */
export interface Scope {
  readonly batch: Header;
  readonly isAbandoned: boolean;
  /** Whether any step takes its rows. */
  readonly isWatched: boolean;
  /** Hands rows on before the call has ended. */
  emit(rows: Rows): void;
  ready(): Promise<void>;
}

/** One step's work on one attempt. */
export interface Stage {
  /** `input` is the index of the edge that the rows came by. */
  take(rows: Rows, input: number): Outcome;
  /** Called when every input has ended, and every `take` has settled. */
  finish?(): Outcome;
}

/** One step in one task. */
export interface Operator {
  stage(scope: Scope): Stage;
  readonly state?: State;
  success?(plan: Value, txid: number): Promise<void>;
  close?(): void | Promise<void>;
}

/** An operator that remembers nothing between chunks. */
export function stateless(take: Stage["take"]): Operator {
  const stage = { take };
  return { stage: () => stage };
}

/** Visits each row, and gives `result`. It becomes async only if a visit does, and then waits for each in turn. */
export function visitRows(rows: Rows, visit: (row: Values) => unknown, result: Rows, from = 0): Outcome {
  for (let index = from; index < rows.length; index++) {
    const visited = visit(rows[index] as Values);
    if (isPromise(visited)) return visited.then(() => visitRows(rows, visit, result, index + 1));
  }
  return result;
}

/** Calls `use` with the value, at once if there is nothing to wait for. */
export function whenKnown<T, R>(value: T | Promise<T>, use: (value: T) => R): R | Promise<Awaited<R>> {
  return isPromise(value) ? ((value as Promise<T>).then(use) as Promise<Awaited<R>>) : use(value as T);
}

/** Keeps all of a batch's rows, and gives them to `finish` in one list. */
export function gathering(finish: (rows: Rows) => Outcome) {
  const taken: Values[] = [];
  return {
    take(rows: Rows): Rows {
      for (let index = 0; index < rows.length; index++) taken.push(rows[index] as Values);
      return NO_ROWS;
    },
    finish: () => finish(taken),
  };
}
