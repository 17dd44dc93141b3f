// Reads a state folder, which a run may be writing to.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { TableName } from "../../topology/state-store.ts";
import type { DumpedRow } from "../dump-format.ts";
import { DATA_FILE, StateDatabase } from "./database.ts";
import { explainFailure } from "./failure.ts";
import { addressOf, expiryIn, isLive, keyIn, partitionAt, valueIn } from "./rows.ts";

/** `folder` if it is a state folder, and else those that are directly in it. */
export function stateFoldersAt(folder: string): string[] {
  const holdsState = (each: string) => existsSync(join(each, DATA_FILE));
  if (holdsState(folder)) return [folder];
  const names = existsSync(join(folder, "/")) ? readdirSync(folder).sort() : [];
  return names.map((name) => join(folder, name)).filter(holdsState);
}

/** A folder as it was at one commit. */
export class Snapshot {
  readonly folder: string;
  readonly tables: readonly TableName[];
  readonly #database: StateDatabase;
  readonly #transaction;

  constructor(folder: string) {
    this.folder = folder;
    try {
      this.#database = new StateDatabase(folder, { readOnly: true });
    } catch (error) {
      throw explainFailure(folder, "open", error);
    }
    this.#transaction = this.#database.root.useReadTransaction();
    this.tables = this.#database.tables;
  }

  /** `name` is one of `tables`. */
  *rows(name: TableName): Generator<DumpedRow> {
    const number = this.tables.indexOf(name);
    const range = { start: addressOf(number, 0), end: addressOf(number + 1, 0), transaction: this.#transaction };
    for (const { key: address, value: record } of this.#database.records.getRange(range)) {
      if (!isLive(record)) continue;
      const [partition, key] = [partitionAt(address), keyIn(address, record)];
      yield { table: name.table, partition, key, value: valueIn(record), expiresMs: expiryIn(record) };
    }
  }

  close(): Promise<void> {
    this.#transaction.done();
    return this.#database.root.close();
  }
}
