import { Turns } from "../../engine/turns.ts";
import type { Fields, TaskContext } from "../../topology/component.ts";
import type { Values } from "../../values/value.ts";
import type { Emit } from "../aggregators.ts";
import type { Batch } from "../contracts.ts";
import { objectReader, rowWriter } from "../rows.ts";
import { NO_ROWS, type Operator, visitRows } from "./operator.ts";

/** One task's work on one attempt at a batch. Its calls never overlap. */
export interface BatchBolt<F = Fields, Out = Fields> {
  execute?(row: F, emit: Emit<Out>): void | Promise<void>;
  /** Called once the task has had all its rows of the batch, even if there were none. */
  finish?(emit: Emit<Out>): void | Promise<void>;
}

export interface BatchBoltCode<F = Fields, Out = Fields> {
  /** Runs it while the batch commits: in txid order, and only once every earlier batch has committed. */
  readonly committer?: boolean;
  create(batch: Batch, context: TaskContext): BatchBolt<F, Out>;
}

type Names = readonly string[];

export function batchBolt(code: BatchBoltCode, fields: Names, outputs: Names, context: TaskContext): Operator {
  const [read, write] = [objectReader(fields), rowWriter(outputs)];
  // A committer's replay must not overtake a call of the attempt that failed.
  const shared = code.committer ? new Turns() : undefined;
  return {
    stage(scope) {
      const { txid, attempt, lineage } = scope.batch;
      const turns = shared ?? new Turns();
      let bolt: BatchBolt | undefined;
      const call = (work: (bolt: BatchBolt, emit: Emit<Fields>) => unknown) =>
        turns.take(async () => {
          if (scope.isAbandoned) return NO_ROWS;
          bolt ??= code.create({ txid, attempt, lineage }, context);
          const results: Values[] = [];
          await work(bolt, (row) => void results.push(write(row)));
          return results;
        });
      return {
        take: (rows) => call((bolt, emit) => visitRows(rows, (row) => bolt.execute?.(read(row), emit), NO_ROWS)),
        finish: () => call((bolt, emit) => bolt.finish?.(emit)),
      };
    },
  };
}
