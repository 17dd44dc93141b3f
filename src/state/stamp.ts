import { ExplainedError } from "../engine/errors.ts";
import type { StateChange, StateTable } from "../topology/state-store.ts";

const SUPERSEDED =
  "a later instance of this task has written to it. Check that the topology does not run twice on one store, " +
  "and that no machine's clock is wrong or has been set back";

let lastStamp = 0;

/** For the writes of one instance of a task. It is above those of the instances before it. */
export function newStamp(): number {
  lastStamp = Math.max(Date.now(), lastStamp + 1);
  return lastStamp;
}

export async function writeOrThrow(table: StateTable, changes: readonly StateChange[], stamp: number): Promise<void> {
  if (!(await table.write(changes, stamp))) throw new ExplainedError(SUPERSEDED);
}
