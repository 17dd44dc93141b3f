// What a map state keeps beside its values: the newest attempt, and the keys that each task meant to write in it.
//
// A store changes only one row at a time atomically. So an attempt records its keys and then reads the head, while its
// replay writes the head and then reads the keys. However the two interleave, either the older sees that it is
// superseded and stops, or the replay learns of its keys, and stamps every one of them before it goes on.
import { ExplainedError, StartError } from "../../engine/errors.ts";
import type { StateChange, StateKey, StateTable } from "../../topology/state-store.ts";
import { ownerOf, PARTITIONS } from "../../values/partition.ts";
import type { Batch, Guarantee, StateContext } from "../contracts.ts";

const VERSION = 1;
const HEAD: StateKey = { partition: 0, key: '"head"' };
/** Even with every character escaped, a page is below the megabyte that memcached allows an item. */
const PAGE_CHARACTERS = 128 * 1024;

interface Head extends Batch {
  readonly version: number;
  readonly kind: Guarantee;
}

/** Part of one task's intended keys. Each key follows its partition. */
interface Page {
  readonly txid: number;
  readonly pages: number;
  readonly keys: readonly (number | string)[];
}

/** One task of a state that ran with `tasks` of them. */
type Writer = readonly [tasks: number, index: number];

export class BatchLog {
  readonly #table: StateTable;
  readonly #kind: Guarantee;
  readonly #name: string;
  readonly #writer: Writer;

  constructor(table: StateTable, kind: Guarantee, { stateName, taskCount, taskIndex }: StateContext) {
    this.#table = table;
    this.#kind = kind;
    this.#name = `state "${stateName}"`;
    // Tasks past the number of partitions own none.
    this.#writer = [Math.min(taskCount, PARTITIONS), taskIndex];
  }

  /** The newest attempt that any task has begun. */
  async head(): Promise<Batch | undefined> {
    const [row] = await this.#table.get([HEAD]);
    if (!row) return undefined;
    const head: Head = JSON.parse(row.value);
    if (head.version > VERSION) {
      const formats = `has format ${head.version}, and this Shamal reads up to format ${VERSION}`;
      throw new StartError(`${this.#name} ${formats}. It is untouched: use the newer Shamal that wrote it`);
    }
    if (head.kind === this.#kind) return head;
    throw new StartError(
      `${this.#name} was written as ${head.kind}, and is now declared ${this.#kind}, which stores values differently. ` +
        "Declare it as it was, or give it another name to start afresh",
    );
  }

  /** Makes this attempt the head, which stops every older one that has not yet recorded its keys. */
  advance(batch: Batch): Promise<void> {
    return this.write(this.#table, [this.#headOf(batch)], batch);
  }

  /** Throws if a newer attempt has begun. */
  async checkCurrent(batch: Batch): Promise<void> {
    if (((await this.head())?.attempt ?? 0) > batch.attempt) throw this.#superseded(batch);
  }

  /** Once this resolves, the keys may be written: any replay will find them. */
  async intend(keys: readonly StateKey[], batch: Batch): Promise<void> {
    const pages = paginate(keys).map((listed, number, { length }): StateChange => {
      const page: Page = { txid: batch.txid, pages: length, keys: listed };
      return { ...pageKey(this.#writer, number), value: JSON.stringify(page) };
    });
    const layout = { ...layoutKey(this.#writer[0]), value: "true" };
    await this.write(this.#table, [this.#headOf(batch), layout, ...pages], batch);
    await this.checkCurrent(batch);
  }

  /** This task's keys among those that earlier attempts at the batch may write, at any parallelism. `advance` first. */
  async intended({ txid }: Batch): Promise<StateKey[]> {
    const counts = range(PARTITIONS).map((index) => index + 1);
    const layouts = await this.#table.get(counts.map(layoutKey));
    const writers = counts.flatMap((tasks, at) =>
      layouts[at] ? range(tasks).map((index): Writer => [tasks, index]) : [],
    );
    const firsts = await this.#pages(writers.map((writer) => pageKey(writer, 0)));
    const laterKeys = writers.flatMap((writer, at) => {
      const count = firsts[at]?.txid === txid ? firsts[at].pages : 1;
      return range(count - 1).map((number) => pageKey(writer, number + 1));
    });
    const own = new Map<string, StateKey>();
    for (const page of [...firsts, ...(await this.#pages(laterKeys))]) {
      for (let at = 0; page?.txid === txid && at < page.keys.length; at += 2) {
        const [partition, key] = [page.keys[at] as number, page.keys[at + 1] as string];
        if (ownerOf(partition, this.#writer[0]) === this.#writer[1]) own.set(key, { partition, key });
      }
    }
    return [...own.values()];
  }

  /** Writes with the attempt as the stamp. */
  async write(table: StateTable, changes: readonly StateChange[], batch: Batch): Promise<void> {
    if (changes.length > 0 && !(await table.write(changes, batch.attempt))) throw this.#superseded(batch);
  }

  close(): Promise<void> {
    return this.#table.close();
  }

  async #pages(keys: readonly StateKey[]): Promise<(Page | undefined)[]> {
    return keys.length === 0 ? [] : (await this.#table.get(keys)).map((row) => row && JSON.parse(row.value));
  }

  #headOf({ txid, attempt, lineage }: Batch): StateChange {
    const head: Head = { version: VERSION, kind: this.#kind, lineage, txid, attempt };
    return { ...HEAD, value: JSON.stringify(head) };
  }

  #superseded({ txid }: Batch): Error {
    return new ExplainedError(
      `${this.#name} refused this attempt at batch ${txid}, since a later one has begun. If that goes on, check ` +
        "that the topology does not run twice on one store",
    );
  }
}

function layoutKey(tasks: number): StateKey {
  return { partition: 0, key: `["tasks",${tasks}]` };
}

function pageKey([tasks, index]: Writer, number: number): StateKey {
  return { partition: 0, key: `["keys",${tasks},${index},${number}]` };
}

function paginate(keys: readonly StateKey[]): Page["keys"][] {
  const pages: (number | string)[][] = [];
  let room = 0;
  for (const { partition, key } of keys) {
    const size = key.length + 8;
    if (size > room) {
      pages.push([]);
      room = PAGE_CHARACTERS;
    }
    pages.at(-1)?.push(partition, key);
    room -= size;
  }
  return pages;
}

function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}
