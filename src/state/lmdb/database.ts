import { Buffer } from "node:buffer";
import { type Database, open, type RootDatabase } from "lmdb";
import { StartError } from "../../engine/errors.ts";
import { DELETION_KEPT_MS, type StateChange, type TableName } from "../../topology/state-store.ts";
import { guardingExit } from "./exit-guard.ts";
import * as rows from "./rows.ts";
import type { Tenancy } from "./tenancy.ts";

export const DATA_FILE = "data.mdb";
/** Address space, not memory or disk. LMDB maps the file anew only if it outgrows this. */
const MAP_BYTES = 2 ** 38;
const BINARY = { keyEncoding: "binary", encoding: "binary" } as const;
const NOTHING = Buffer.alloc(0);

/** The LMDB database in a state folder. Whatever changes it must be called in a transaction of `root`. */
export class StateDatabase {
  /** Also holds the format's version, the tenancy and the tables' names. */
  readonly root: RootDatabase;
  readonly records: Database<Buffer, Buffer>;
  readonly #expiries: Database<Buffer, Buffer>;
  #isFresh = false;
  #isClosed = false;

  constructor(folder: string, { readOnly = false } = {}) {
    // Without overlapping, a commit ends only when the disk has it.
    const options = { noSubdir: false, overlappingSync: false, mapSize: MAP_BYTES, maxReaders: 1024, readOnly };
    this.root = open(folder, { ...options, encoding: "json" });
    const version: number | undefined = this.root.get("version");
    if (version !== undefined && version > rows.FORMAT_VERSION) {
      void this.root.close();
      const formats = `has format ${version}, and this Shamal reads up to format ${rows.FORMAT_VERSION}`;
      throw new StartError(
        `the state folder ${folder} ${formats}. It is untouched: use the newer Shamal that wrote it.`,
      );
    }
    if (version === undefined && !readOnly) this.root.putSync("version", rows.FORMAT_VERSION);
    this.records = this.root.openDB("records", BINARY);
    this.#expiries = this.root.openDB("expiries", BINARY);
  }

  get tenancy(): Tenancy | undefined {
    return this.root.get("tenancy");
  }

  set tenancy(tenancy: Tenancy) {
    this.root.putSync("tenancy", tenancy);
  }

  /** A table's number is its index here. */
  get tables(): readonly TableName[] {
    return this.root.get("tables") ?? [];
  }

  /** Makes the table if it is new. */
  numberOf({ topology, table }: TableName): number {
    const { tables } = this;
    const found = tables.findIndex((each) => each.topology === topology && each.table === table);
    if (found >= 0) return found;
    this.root.putSync("tables", [...tables, { topology, table }]);
    return tables.length;
  }

  /** Moves reads on to the latest commit. News of another process's commit can only come between turns. */
  refresh(): void {
    this.checkOpen();
    if (this.#isFresh) return;
    this.#isFresh = true;
    this.root.resetReadTxn();
    queueMicrotask(() => {
      this.#isFresh = false;
    });
  }

  /** Resolves once `work` is on disk. */
  transaction<T>(work: () => T): Promise<T> {
    return guardingExit(() => this.root.transaction(work));
  }

  /** A task that was still starting may outlive its store, and a read while LMDB closes makes it throw from a timer. */
  checkOpen(): void {
    if (this.#isClosed) throw new Error("the state folder has been closed");
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.root.close();
  }

  /** False if the row has a higher stamp. */
  change(table: number, { partition, key, value, expiresMs: given }: StateChange, stamp: number): boolean {
    const address = rows.addressOf(table, partition, key);
    const old = this.recordAt(address);
    if (old && rows.stampIn(old) > stamp && !rows.hasExpired(old)) return false;
    const oldExpiry = old && rows.expiryIn(old);
    const expiresMs = value === undefined ? Date.now() + DELETION_KEPT_MS : given;
    if (oldExpiry !== expiresMs) {
      if (oldExpiry !== undefined) this.#expiries.removeSync(rows.expiryEntry(oldExpiry, address));
      if (expiresMs !== undefined) this.#expiries.putSync(rows.expiryEntry(expiresMs, address), NOTHING);
    }
    this.records.putSync(address, rows.encodeRecord(address, key, { value, expiresMs, stamp }));
    return true;
  }

  /** It is only lent, until the next read. A large one comes as a plain view of the file. */
  recordAt(address: Buffer): Buffer | undefined {
    const bytes: Uint8Array | undefined = this.records.getBinaryFast(address);
    return !bytes || Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Removes a row without a trace. */
  erase(address: Buffer): void {
    const record = this.recordAt(address);
    const expiresMs = record && rows.expiryIn(record);
    if (expiresMs !== undefined) this.#expiries.removeSync(rows.expiryEntry(expiresMs, address));
    this.records.removeSync(address);
  }

  /** The addresses of the rows that have been expired for longest. */
  expired(limit: number): Buffer[] {
    return [...this.#expiries.getKeys({ end: rows.expiryEntry(Date.now()), limit })].map(rows.addressIn);
  }
}
