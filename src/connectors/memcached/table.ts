import type { StateChange, StateKey, StateRow, StateTable } from "../../topology/state-store.ts";
import { chunksOf } from "../shared/chunks.ts";
import type { Caller } from "../shared/link.ts";
import { checkMarker, expiryOf, mayReplace, newMarker, readRow, spellRow, TableLost } from "../shared/stored-row.ts";
import { keyFor } from "./keys.ts";
import type { MemcachedLink, Pool } from "./pool.ts";
import { expiryIn, type Item, type Session } from "./session.ts";

const ROWS_PER_ROUND = 1000;

interface Placed<Row> {
  readonly key: string;
  readonly row: Row;
}

/** An item for each row, at `NAME:PARTITION:KEY`, and on every server a marker at `NAME`. It cannot list its keys. */
export class MemcachedTable implements StateTable {
  readonly #pool: Pool;
  readonly #caller: Caller;
  readonly #name: string;
  readonly #markerKey: string;
  readonly #markers = new Map<MemcachedLink, string>();

  constructor(pool: Pool, caller: Caller, name: string) {
    this.#pool = pool;
    this.#caller = caller;
    this.#name = name;
    this.#markerKey = keyFor(name);
  }

  async open(): Promise<this> {
    for (const link of this.#pool.links) {
      const [isNew, items] = await this.#run(link, "open", (session) =>
        Promise.all([session.store("add", this.#markerKey, newMarker(), 0), session.gets([this.#markerKey])]),
      );
      const marker = items.get(this.#markerKey)?.value;
      if (marker === undefined) throw new TableLost(this.#name, link.name);
      checkMarker(marker, this.#name, link.name);
      this.#markers.set(link, marker);
      if (isNew) this.#caller.log.info(`${this.#name} is new in ${link.name}`);
    }
    return this;
  }

  get(keys: readonly StateKey[]): Promise<(StateRow | undefined)[]> {
    return this.#pool.spread(keys.map(this.#place), async (link, some) => {
      const items = await this.#fetch(link, some);
      return some.map(({ key, row }) => readRow(row, items.get(key)?.value));
    });
  }

  async write(changes: readonly StateChange[], stamp: number): Promise<boolean> {
    let isWhole = true;
    await this.#pool.spread(changes.map(this.#place), async (link, all) => {
      for (let left of chunksOf(all, ROWS_PER_ROUND)) {
        // A row that another writer changes between the read and the swap goes round again.
        while (left.length > 0) {
          const items = await this.#fetch(link, left);
          const allowed = left.filter(({ key }) => mayReplace(items.get(key)?.value, stamp));
          isWhole &&= allowed.length === left.length;
          const swaps = await this.#run(link, "write", (session) =>
            Promise.all(allowed.map((each) => swap(session, each, items.get(each.key), stamp))),
          );
          left = allowed.filter((_, index) => !swaps[index]);
        }
      }
      return [];
    });
    return isWhole;
  }

  async close(): Promise<void> {}

  readonly #place = <Row extends StateKey>(row: Row): Placed<Row> => ({
    key: keyFor(`${this.#name}:${row.partition}:${row.key}`),
    row,
  });

  async #fetch(link: MemcachedLink, some: readonly Placed<unknown>[]): Promise<Map<string, Item>> {
    const items = await this.#run(link, "read", (session) =>
      session.gets([...some.map(({ key }) => key), this.#markerKey]),
    );
    if (items.get(this.#markerKey)?.value !== this.#markers.get(link)) throw new TableLost(this.#name, link.name);
    return items;
  }

  #run<T>(link: MemcachedLink, verb: string, use: (session: Session) => Promise<T>): Promise<T> {
    return link.run(`${verb} ${this.#name} in`, this.#caller, use);
  }
}

function swap(
  session: Session,
  { key, row }: Placed<StateChange>,
  old: Item | undefined,
  stamp: number,
): Promise<boolean> {
  const expiresMs = expiryOf(row);
  const expiry = expiresMs === undefined ? 0 : expiryIn(expiresMs - Date.now());
  return session.store(old ? "cas" : "add", key, spellRow(row, stamp), expiry, old?.casUniq);
}
