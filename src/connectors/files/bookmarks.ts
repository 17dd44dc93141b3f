import { hostname } from "node:os";
import { StartError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import type { StateChange, StateTable } from "../../topology/state-store.ts";
import { PARTITIONS, partitionOf } from "../../values/partition.ts";
import { retrying } from "../shared/retry.ts";
import { isOwn } from "./paths.ts";

const VERSION = 1;
/** A superseded task can only write an earlier offset, which repeats records and loses none. So no write is refused. */
const STAMP = 0;

/** A name that goes to the same task as `share`. */
export const nameWithin = (share: string, suffix: string): string => `${share}\0${suffix}`;

export const shareOf = (name: string): string => name.split("\0")[0] as string;

/** How far each file of this host and task has been acked, kept in the component's table of state. */
export class Bookmarks<Mark> {
  readonly #table: StateTable;
  readonly #context: HostContext;
  readonly #host = hostname();
  /** By name, as the table has them. */
  readonly #stored = new Map<string, string>();

  private constructor(table: StateTable, context: HostContext) {
    this.#table = table;
    this.#context = context;
  }

  /** Gives what the last run left, by name. */
  static async open<Mark>(context: HostContext): Promise<[Bookmarks<Mark>, Map<string, Mark>]> {
    const bookmarks = new Bookmarks<Mark>(await context.openTable(context.componentId), context);
    try {
      return [bookmarks, await bookmarks.#load()];
    } catch (error) {
      await bookmarks.close();
      throw error;
    }
  }

  /** Without a mark, the file is forgotten. */
  async save(marks: Iterable<readonly [name: string, mark: Mark | undefined]>): Promise<void> {
    const changed = [...new Map(marks)]
      .map(([name, mark]) => [name, mark && JSON.stringify({ version: VERSION, mark })] as const)
      .filter(([name, value]) => value !== this.#stored.get(name));
    if (changed.length === 0) return;
    const changes = changed.map(([name, value]): StateChange => {
      return { partition: partitionOf([shareOf(name)], [0]), key: JSON.stringify([name, this.#host]), value };
    });
    const { log, signal } = this.#context;
    await retrying({ what: "save its offsets", log, signal }, () => this.#table.write(changes, STAMP));
    for (const [name, value] of changed) {
      if (value === undefined) this.#stored.delete(name);
      else this.#stored.set(name, value);
    }
  }

  close(): Promise<void> {
    return this.#table.close();
  }

  async #load(): Promise<Map<string, Mark>> {
    if (!this.#table.scan)
      throw new StartError("its offsets need a store that can list its keys, such as lmdb or redis");
    const marks = new Map<string, Mark>();
    for await (const rows of this.#table.scan(Array.from({ length: PARTITIONS }, (_, partition) => partition))) {
      for (const { key, value } of rows) {
        const [name, host] = JSON.parse(key);
        if (host !== this.#host || !isOwn(shareOf(name), this.#context)) continue;
        const { version, mark } = JSON.parse(value);
        if (version !== VERSION) {
          throw new StartError(`its offsets have the format ${version}, and this Shamal reads ${VERSION}. Upgrade it`);
        }
        marks.set(name, mark);
        this.#stored.set(name, value);
      }
    }
    return marks;
  }
}
