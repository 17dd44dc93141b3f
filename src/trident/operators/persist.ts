// Steps that write state. They run while their batch commits.
import { ExplainedError } from "../../engine/errors.ts";
import { Turns } from "../../engine/turns.ts";
import type { Fields } from "../../topology/component.ts";
import { describe, isPlainObject } from "../../topology/describe.ts";
import type { Value, Values } from "../../values/value.ts";
import type { Combiner } from "../aggregators.ts";
import type { Batch, MapState, State, StateContext } from "../contracts.ts";
import { admitRow, concatRows, objectReader, rowWriter } from "../rows.ts";
import { Groups } from "./aggregate.ts";
import { COLLECTING, type Fold, type Part, partialsFold } from "./aggregation.ts";
import { gathering, type Header, NO_ROWS, type Operator, type Outcome, type Rows } from "./operator.ts";

/** What one batch has for a state, and how it is written. */
export interface Update {
  take(rows: Rows): Rows;
  finish(): Outcome;
}

export type UpdateOf = (batch: Header, isWatched: boolean) => Update;

/** Brackets each update with `begin` and `commit`. A replay waits for the attempt before it to end. */
export function committing(state: State, context: StateContext, updateOf: UpdateOf): Operator {
  const turns = new Turns();
  let isChecked = state.lastBatch === undefined;
  return {
    state,
    close: () => state.close?.(),
    stage(scope) {
      const { batch } = scope;
      const update = updateOf(batch, scope.isWatched);
      const commit = async () => {
        if (scope.isAbandoned) return NO_ROWS;
        if (!isChecked) {
          const last = await state.lastBatch?.();
          if (scope.isAbandoned) return NO_ROWS;
          checkHistory(last, batch, context);
          isChecked = true;
        }
        await state.begin?.(batch);
        const rows = await update.finish();
        await state.commit?.(batch);
        return rows;
      };
      return { take: (rows) => update.take(rows), finish: () => turns.take(commit) };
    },
  };
}

/** State and metadata are stored apart, so either can outlive the other. */
function checkHistory(last: Omit<Batch, "attempt"> | undefined, batch: Batch, context: StateContext): void {
  const name = `state "${context.stateName}"`;
  if (last !== undefined && (last.lineage !== batch.lineage || last.txid > batch.txid)) {
    const error = new ExplainedError(
      `${name} holds batches up to txid ${last.txid} that this topology's metadata does not know of, so going on ` +
        `with txid ${batch.txid} would count rows twice or skip them. Run with the metadata that it was written with ` +
        "(the same --state-dir, or the same cluster); or, to start afresh, delete the state or give it another name",
    );
    context.abort(error);
    throw error;
  }
  const firstMissing = (last?.txid ?? 0) + 1;
  if (firstMissing >= batch.txid) return;
  context.log.warn(
    `${name} lacks the batches from txid ${firstMissing} to ${batch.txid - 1}: it is new, was kept in memory or was ` +
      "restored from an older copy. The spouts go on from where they were, so those rows are not in it",
  );
}

export type Updater = (state: State, rows: Fields[], emit: (row: unknown) => void) => unknown;

export function updateWith(state: State, updater: Updater, fields: readonly string[], outputs: readonly string[]) {
  const [read, toRow] = [objectReader(fields), rowWriter(outputs)];
  return (): Update =>
    gathering(async (rows) => {
      const results: Values[] = [];
      if (rows.length > 0) await updater(state, rows.map(read), (row) => void results.push(toRow(row)));
      return results;
    });
}

/** How a key's aggregates are stored: one as it is, and several as an object by name. */
export class Layout {
  readonly names: readonly string[];

  constructor(names: readonly string[]) {
    this.names = names;
  }

  pack(values: Values): Value {
    if (this.names.length === 1) return values[0] as Value;
    return Object.fromEntries(this.names.map((name, at) => [name, values[at] as Value]));
  }

  unpack(stored: Value | undefined): readonly (Value | undefined)[] {
    if (this.names.length === 1) return [stored];
    if (stored === undefined) return this.names.map(() => undefined);
    if (isPlainObject(stored))
      return this.names.map((name) => (Object.hasOwn(stored, name) ? stored[name] : undefined));
    throw new ExplainedError(
      `the state holds ${describe(stored)}, not an object with [${this.names.join(", ")}]. ` +
        "A state that was written with one aggregate cannot take more: give it another name",
    );
  }
}

/** `fields` are those of whole rows. Without them, the rows are keys with their combiners' partial results. */
export function updateAggregates(
  state: MapState,
  parts: readonly Part[],
  indexes: readonly number[],
  fields?: readonly string[],
): UpdateOf {
  const layout = new Layout(parts.flatMap((part) => part.fields));
  const fold: Fold = fields ? COLLECTING : partialsFold(parts, indexes.length);
  const read = objectReader(fields ?? []);

  function advance({ kind, code }: Part, at: number, stored: Value | undefined, rows: Rows): Value {
    if (kind === "reducer") {
      return rows.reduce(
        (value: Value, row) => code.reduce(value, read(row)),
        stored === undefined ? code.init() : stored,
      );
    }
    const combiner = code as Combiner;
    let value = stored;
    for (const row of rows) {
      const partial = fields ? combiner.init(read(row)) : (row[at] as Value);
      value = value === undefined ? partial : combiner.combine(value, partial);
    }
    return value as Value;
  }

  function updated(stored: Value | undefined, working: unknown): Value {
    const [before, rows] = [layout.unpack(stored), fold.results(working)];
    return layout.pack(admitRow(parts.map((part, at) => advance(part, at, before[at], rows))));
  }

  return (_batch, isWatched) => {
    const groups = new Groups(indexes, fold);
    async function write(): Promise<Rows> {
      const { states } = groups;
      if (states.length === 0) return NO_ROWS;
      const keys = states.map((_, index) => groups.keyAt(index).slice());
      const values = await state.multiUpdate(keys, (stored, index) => updated(stored, states[index]));
      if (!isWatched) return NO_ROWS;
      return values.map((value, index) => concatRows(groups.keyAt(index), admitRow(layout.unpack(value))));
    }
    return { take: (rows) => groups.take(rows), finish: write };
  };
}
