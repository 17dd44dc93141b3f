import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { ExplainedError } from "../../engine/errors.ts";
import type { DumpedRow } from "../dump-format.ts";
import { folderNameOf } from "../folder-name.ts";
import type { StateDatabase } from "./database.ts";
import { explainFailure } from "./failure.ts";
import { stateFoldersAt } from "./inspect.ts";
import { LmdbStore } from "./lmdb-store.ts";
import { addressOf, isLive } from "./rows.ts";

const ERASED_AT_ONCE = 10_000;
/** Below that of any writer. */
const STAMP = 0;

export interface Restoration {
  readonly folder: string;
  readonly topology: string;
  /** Whether a table that has rows already is emptied, instead of refused. */
  readonly replace: boolean;
}

/** Writes all the rows or, if anything throws, none. Returns how many there were. */
export async function restore(target: Restoration, runs: AsyncIterable<readonly DumpedRow[]>): Promise<number> {
  const [inner] = stateFoldersAt(target.folder);
  // No run would find the rows there, and they would hide those folders from `list` and `dump`.
  if (inner !== undefined && inner !== target.folder) {
    throw new ExplainedError(
      `${target.folder} is a folder of state folders, so nothing was restored. ` +
        `Give the topology's own as --state-dir, such as ${join(target.folder, folderNameOf(target.topology))}.`,
    );
  }
  const store = new LmdbStore({ folder: target.folder, tenant: { id: randomUUID() } });
  try {
    return await store.database.root.transactionSync(() => fill(store.database, target, runs));
  } catch (error) {
    throw explainFailure(target.folder, "write to", error);
  } finally {
    await store.close();
  }
}

async function fill(database: StateDatabase, target: Restoration, runs: AsyncIterable<readonly DumpedRow[]>) {
  const numbers = new Map<string, number>();
  let count = 0;
  for await (const rows of runs) {
    for (const row of rows) {
      const number = numbers.get(row.table) ?? emptied(database, target, row.table);
      numbers.set(row.table, number);
      database.change(number, row, STAMP);
    }
    count += rows.length;
  }
  return count;
}

function emptied(database: StateDatabase, { folder, topology, replace }: Restoration, table: string): number {
  const number = database.numberOf({ topology, table });
  const range = { start: addressOf(number, 0), end: addressOf(number + 1, 0), limit: ERASED_AT_ONCE };
  for (;;) {
    const rows = [...database.records.getRange(range)];
    if (rows.length === 0) return number;
    if (!replace && rows.some(({ value }) => isLive(value))) {
      throw new ExplainedError(
        `${folder} has state of "${table}" of "${topology}" already, so nothing was restored. ` +
          "Add --replace to discard that, or choose another --state-dir.",
      );
    }
    for (const { key } of rows) database.erase(key);
  }
}
