import { mkdirSync, realpathSync } from "node:fs";
import process from "node:process";
import { setTimeout as delay } from "node:timers/promises";
import type { StateStore, StateTable, TableName } from "../../topology/state-store.ts";
import { StateDatabase } from "./database.ts";
import { checkRoom, explainFailure } from "./failure.ts";
import { type Commit, LmdbTable } from "./lmdb-table.ts";
import { evicted, inUse, joined, left, type Tenant } from "./tenancy.ts";

const [SWEEP_MS, SWEEP_ROWS] = [1000, 5000];
const REASON_MS = 100;

/** Opening a database blocks the thread on its write lock, which for a second opening may be this very thread's. */
const openHere = new Set<string>();

export interface LmdbOptions {
  readonly folder: string;
  readonly tenant: Tenant;
  /** Told when the folder takes no more writes. */
  onFailure?(error: Error): void;
}

/** State in a folder of this machine, which the processes of one run share. */
export class LmdbStore implements StateStore {
  readonly database: StateDatabase;
  readonly #options: LmdbOptions;
  readonly #realPath: string;
  readonly #sweeps: NodeJS.Timeout;
  #failure: Error | undefined;
  #closed: Promise<void> | undefined;

  constructor(options: LmdbOptions) {
    this.#options = options;
    try {
      mkdirSync(options.folder, { recursive: true, mode: 0o700 });
      checkRoom(options.folder);
      this.#realPath = realpathSync(options.folder);
      if (openHere.has(this.#realPath)) throw inUse(options.folder, process.pid);
      this.database = join(options);
    } catch (error) {
      throw explainFailure(options.folder, "open", error);
    }
    openHere.add(this.#realPath);
    this.#sweeps = setInterval(() => this.#sweep(), SWEEP_MS).unref();
  }

  async open(name: TableName): Promise<StateTable> {
    return new LmdbTable(this.database, await this.#commit(() => this.database.numberOf(name), 0), this.#commit);
  }

  close(): Promise<void> {
    this.#closed ??= this.#leave();
    return this.#closed;
  }

  /** LMDB puts all the work that is waiting into one commit. After one failure, nothing more is written. */
  readonly #commit: Commit = async (work, rows) => {
    const { database } = this;
    const { folder, tenant, onFailure } = this.#options;
    if (this.#failure) throw this.#failure;
    database.checkOpen();
    try {
      checkRoom(folder);
      return await database.transaction(() => {
        if (database.tenancy?.id !== tenant.id) throw evicted(folder);
        // Rows are reclaimed faster than they can be added.
        if (rows > 0) for (const address of database.expired(2 * rows)) database.erase(address);
        return work();
      });
    } catch (error) {
      // The binding gives the reason in a promise, which it does not always settle.
      const reason = (error as { commitError?: Promise<never> }).commitError?.catch((cause) => cause);
      const cause = reason && (await Promise.race([reason, delay(REASON_MS)]));
      this.#failure ??= explainFailure(folder, "write to", cause ?? error);
      if (!this.#closed) onFailure?.(this.#failure);
      throw this.#failure;
    }
  };

  #sweep(): void {
    if (this.database.expired(1).length > 0) this.#commit(() => {}, SWEEP_ROWS).catch(() => {});
  }

  async #leave(): Promise<void> {
    const { database } = this;
    clearInterval(this.#sweeps);
    // If this cannot be written, the end of the process frees the folder.
    await this.#commit(() => {
      if (database.tenancy) database.tenancy = left(database.tenancy);
    }, 0).catch(() => {});
    await database.close();
    openHere.delete(this.#realPath);
  }
}

function join({ folder, tenant }: LmdbOptions): StateDatabase {
  const database = new StateDatabase(folder);
  try {
    database.root.transactionSync(() => {
      database.tenancy = joined(folder, database.tenancy, tenant);
    });
    return database;
  } catch (error) {
    void database.root.close();
    throw error;
  }
}
