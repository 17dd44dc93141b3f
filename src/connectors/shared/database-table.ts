// A table of state in a database, which keeps every table's rows together. This is a stored format.
import { createHash } from "node:crypto";
import type { StateChange, StateKey, StateRow, StateTable, TableName } from "../../topology/state-store.ts";
import { chunksByWeight, chunksOf } from "./chunks.ts";
import type { Caller } from "./link.ts";
import { checkMarker, expiryOf, newMarker, TableLost, tableKey } from "./stored-row.ts";

/** Two of these, at three bytes for a character, fit in an entry of PostgreSQL's index. */
const MAX_ID_LENGTH = 200;
const ROWS_PER_CALL = 5000;
const CHARACTERS_PER_CALL = 2 ** 23;
export const ROWS_PER_PAGE = 1000;

export interface Place {
  readonly partition: number;
  /** The key, or its hash if it is long. */
  readonly id: string;
}

export interface DatabaseRow extends Place {
  readonly key: string;
  /** Null for a deletion. */
  readonly value: string | null;
  readonly expiresMs: number | null;
}

/** The rows of one table. Each call waits out an outage. */
export interface Rows {
  /** Does nothing if that place has a row. */
  add(row: DatabaseRow): Promise<void>;
  /** Those that exist, in any order. */
  read(places: readonly Place[]): Promise<DatabaseRow[]>;
  /** False if any was refused, for a row that has a higher stamp and has not expired. */
  write(rows: readonly DatabaseRow[], stamp: number): Promise<boolean>;
  /** The next `ROWS_PER_PAGE` of these partitions, in the database's order. */
  page(partitions: readonly number[], after: Place | undefined): Promise<DatabaseRow[]>;
}

const MARKER: Place = { partition: -1, id: "marker" };

/** Neither JSON nor a table's name begins with `#`. */
function idOf(key: string): string {
  return key.length <= MAX_ID_LENGTH ? key : `#${createHash("sha256").update(key).digest("hex")}`;
}

const placeOf = ({ partition, key }: StateKey): Place => ({ partition, id: idOf(key) });
const spell = ({ partition, id }: Place) => `${partition} ${id}`;

function liveRow(row: DatabaseRow | undefined): StateRow | undefined {
  if (!row || row.value === null || (row.expiresMs !== null && row.expiresMs <= Date.now())) return undefined;
  return { partition: row.partition, key: row.key, value: row.value, expiresMs: row.expiresMs ?? undefined };
}

function rowOf(change: StateChange): DatabaseRow {
  const { partition, key, value = null } = change;
  return { partition, id: idOf(key), key, value, expiresMs: expiryOf(change) ?? null };
}

export class DatabaseTable implements StateTable {
  readonly #name: string;
  readonly #server: string;
  readonly #rows: Rows;
  #marker = "";

  constructor(name: TableName, server: string, rowsOf: (name: string) => Rows) {
    this.#name = tableKey("shamal", name);
    this.#server = server;
    this.#rows = rowsOf(idOf(this.#name));
  }

  async open({ log }: Caller): Promise<this> {
    const value = newMarker();
    await this.#rows.add({ ...MARKER, key: this.#name, value, expiresMs: null });
    const [row] = await this.#rows.read([MARKER]);
    if (!row?.value) throw new TableLost(this.#name, this.#server);
    this.#marker = row.value;
    checkMarker(this.#marker, this.#name, this.#server);
    if (this.#marker === value) log.info(`${this.#name} is new in ${this.#server}`);
    return this;
  }

  async get(keys: readonly StateKey[]): Promise<(StateRow | undefined)[]> {
    const [places, found] = [keys.map(placeOf), new Map<string, DatabaseRow>()];
    for (const some of chunksOf(places, ROWS_PER_CALL)) {
      for (const row of await this.#readWithMarker(some)) found.set(spell(row), row);
    }
    return places.map((place) => liveRow(found.get(spell(place))));
  }

  async write(changes: readonly StateChange[], stamp: number): Promise<boolean> {
    await this.#readWithMarker([]);
    const weigh = ({ key, value }: DatabaseRow) =>
      Math.max(key.length + (value?.length ?? 0), CHARACTERS_PER_CALL / ROWS_PER_CALL);
    let isWhole = true;
    for (const some of chunksByWeight(changes.map(rowOf), weigh, CHARACTERS_PER_CALL)) {
      if (!(await this.#rows.write(some, stamp))) isWhole = false;
    }
    return isWhole;
  }

  async *scan(partitions: readonly number[]): AsyncIterable<readonly StateRow[]> {
    let page: DatabaseRow[] = [];
    do {
      page = partitions.length > 0 ? await this.#rows.page(partitions, page.at(-1)) : [];
      // After the page, so that a table which has just been lost is not taken for one that has ended.
      await this.#readWithMarker([]);
      const live = page.flatMap((row) => liveRow(row) ?? []);
      if (live.length > 0) yield live;
    } while (page.length === ROWS_PER_PAGE);
  }

  async close(): Promise<void> {}

  async #readWithMarker(places: readonly Place[]): Promise<DatabaseRow[]> {
    const rows = await this.#rows.read([MARKER, ...places]);
    const marker = rows.find(({ partition }) => partition === MARKER.partition);
    if (marker?.value !== this.#marker) throw new TableLost(this.#name, this.#server);
    return rows;
  }
}
