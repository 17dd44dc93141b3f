// The transaction metadata: how far the batches have committed, and what a replay must repeat.
import { ExplainedError, StartError } from "../../engine/errors.ts";
import type { TaskContext } from "../../topology/component.ts";
import type { StateKey, StateTable } from "../../topology/state-store.ts";
import { toPlain } from "../../values/admit.ts";
import { encodeJson } from "../../values/json-encode.ts";
import { parseJson } from "../../values/json-parse.ts";
import type { Plans } from "./messages.ts";

export const JOURNAL_STORE = "coordination";
const TABLE = "trident";
const VERSION = 1;
const OWNER: StateKey = { partition: 0, key: '"owner"' };
const PROGRESS: StateKey = { partition: 0, key: '"progress"' };

export type Entry = {
  readonly txid: number;
  readonly timeMs: number;
  readonly isLast: boolean;
  readonly plans: Plans;
};

/** A stored format. */
type Progress = {
  readonly version: number;
  readonly lineage: string;
  /** No attempt so far has reached this. */
  nextAttempt: number;
  /** Its plans are the latest of every spout. */
  committed: Entry;
  /** The batches that have begun since, in order, with the plans of the transactional spouts. */
  readonly pending: Entry[];
};

export class SupersededError extends ExplainedError {
  constructor() {
    super("another coordinator has taken over this topology's batches, so this one stops");
  }
}

/** Changes are made in memory, and hold once `save` has resolved. */
export class Journal {
  readonly #table: StateTable;
  readonly #stamp: number;
  readonly #owner: string;
  readonly #progress: Progress;
  #saving: Promise<void> = Promise.resolve();
  #nextSave: Promise<void> | undefined;

  /**
   * Takes over from any earlier coordinator. That one checks the owner after each save, and this one reads after
   * becoming the owner, so the earlier one cannot act on anything that this one has not read.
   */
  static async open(context: TaskContext): Promise<Journal> {
    const table = await context.openTable(TABLE, JOURNAL_STORE);
    try {
      const [before] = await table.get([OWNER]);
      // The clock keeps attempts rising even if the metadata is lost.
      const stamp = Math.max(Date.now() * 1000, before ? JSON.parse(before.value).stamp + 1 : 0);
      const owner = JSON.stringify({ stamp, id: crypto.randomUUID() });
      if (!(await table.write([{ ...OWNER, value: owner }], stamp))) throw new SupersededError();
      const [row] = await table.get([PROGRESS]);
      return new Journal(table, stamp, owner, row ? readProgress(row.value) : noProgress());
    } catch (error) {
      await table.close();
      throw error;
    }
  }

  private constructor(table: StateTable, stamp: number, owner: string, progress: Progress) {
    this.#table = table;
    this.#stamp = stamp;
    this.#owner = owner;
    this.#progress = { ...progress, nextAttempt: Math.max(progress.nextAttempt, stamp) };
  }

  get lineage(): string {
    return this.#progress.lineage;
  }

  get committed(): Entry {
    return this.#progress.committed;
  }

  pending(txid: number): Entry | undefined {
    return this.#progress.pending[txid - this.committed.txid - 1];
  }

  /** The entry must be of the txid after the last. */
  begin(entry: Entry): void {
    this.#progress.pending.push(entry);
  }

  takeAttempt(): number {
    return this.#progress.nextAttempt++;
  }

  commit(entry: Entry): void {
    this.#progress.committed = entry;
    this.#progress.pending.shift();
  }

  /** Calls that come during one write share the next. After a failure, every later call fails. */
  save(): Promise<void> {
    if (this.#nextSave) return this.#nextSave;
    this.#nextSave = this.#saving = this.#saving.then(async () => {
      this.#nextSave = undefined;
      const isWritten = await this.#table.write([{ ...PROGRESS, value: encodeJson(this.#progress) }], this.#stamp);
      const [owner] = await this.#table.get([OWNER]);
      if (!isWritten || owner?.value !== this.#owner) throw new SupersededError();
    });
    return this.#saving;
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#saving]);
    await this.#table.close();
  }
}

function noProgress(): Progress {
  const committed = { txid: 0, timeMs: 0, isLast: false, plans: [] };
  return { version: VERSION, lineage: crypto.randomUUID(), nextAttempt: 0, committed, pending: [] };
}

function readProgress(text: string): Progress {
  const progress = toPlain(parseJson(text)) as Progress;
  if (progress.version === VERSION) return { ...progress, pending: [...progress.pending] };
  throw new StartError(
    `this topology's transaction metadata has version ${progress.version}, and this Shamal reads version ${VERSION}. ` +
      "Run it with the Shamal that wrote it, or a newer one",
  );
}
