import { ExplainedError } from "../../engine/errors.ts";
import type { KeyedRows } from "../../state/keyed-rows.ts";
import type { StateRow } from "../../topology/state-store.ts";
import { pageFrame, rowText } from "./child-cache.ts";

const PAGE_BYTES = 256 * 1024;
/** A child does not say when it breaks out of a loop, so the scans that it has left alone longest are ended. */
const MAX_OPEN = 8;

/** A child's iterations over state that it does not have in memory. */
export class Scans {
  readonly #rows: KeyedRows;
  readonly #open = new Map<unknown, AsyncGenerator<readonly StateRow[]>>();
  #lastCursor = 0;

  constructor(rows: KeyedRows) {
    this.#rows = rows;
  }

  /** The frame of the page after `cursor`, or of the first page. */
  async page(cursor: unknown): Promise<string> {
    const { cache, rule } = this.#rows;
    const chunks = cursor === undefined || cursor === null ? cache.scan(rule.partitions) : this.#open.get(cursor);
    if (!chunks) throw new ExplainedError("an iteration was resumed too late. Finish it in the call that began it");
    this.#open.delete(cursor);
    const rows: string[] = [];
    for (let bytes = 0; bytes < PAGE_BYTES; ) {
      const chunk = await chunks.next();
      if (chunk.done) return pageFrame(rows);
      for (const row of chunk.value) {
        rows.push(rowText(row));
        bytes += row.key.length + row.value.length;
      }
    }
    return pageFrame(rows, this.#keep(chunks));
  }

  /** Ends all but the latest few. */
  end(kept = 0): void {
    for (const [cursor, chunks] of this.#open) {
      if (this.#open.size <= kept) return;
      this.#open.delete(cursor);
      void chunks.return(undefined);
    }
  }

  #keep(chunks: AsyncGenerator<readonly StateRow[]>): number {
    this.#open.set(++this.#lastCursor, chunks);
    this.end(MAX_OPEN);
    return this.#lastCursor;
  }
}
