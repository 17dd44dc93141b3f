import type { LogRecord } from "../../engine/log.ts";
import { mask } from "../../secrets/mask.ts";
import { shorten } from "../../values/json-encode.ts";
import type { LogEntry, LogPage, LogQuery } from "../log-query.ts";
import { pageOf } from "./page.ts";
import { collect, type LogScan, MAX_MESSAGE_LENGTH, type Stretch, skippedIn } from "./scan.ts";

const NAME = "the run";
const MAX_ENTRIES = 10_000;
const MAX_TOTAL_LENGTH = 4 * 2 ** 20;

/** The latest records of a run that has no log files. A position is the number of records before it. */
export class MemoryLog {
  readonly #entries = new Map<number, LogEntry>();
  #first = 0;
  #length = 0;

  readonly add = (record: LogRecord): void => {
    const message = shorten(mask(record.message), MAX_MESSAGE_LENGTH);
    this.#entries.set(this.#first + this.#entries.size, { ...record, message, timeMs: Date.now() });
    this.#length += message.length;
    while (this.#entries.size > MAX_ENTRIES || this.#length > MAX_TOTAL_LENGTH) {
      this.#length -= this.#entries.get(this.#first)?.message.length ?? 0;
      this.#entries.delete(this.#first++);
    }
  };

  page(query: LogQuery): Promise<LogPage> {
    return pageOf(query, async (scan) => ({ stretches: [await this.#scan(scan)], problems: [] }));
  }

  async #scan(scan: LogScan): Promise<Stretch> {
    const end = this.#first + this.#entries.size;
    const wanted = Math.min(end, Number(scan.from[NAME] ?? end) || 0);
    const start = Math.max(wanted, this.#first);
    const isForward = scan.direction === "newer";
    const steps = Array.from({ length: isForward ? end - start : start - this.#first }, (_, count) => {
      const index = isForward ? start + count : start - count - 1;
      return { entry: this.#entries.get(index) as LogEntry, past: String(isForward ? index + 1 : index) };
    });
    const stretch = await collect({ log: NAME, start: String(start) }, [{ steps, bytes: 0 }], scan);
    return isForward && wanted < start ? { ...stretch, problem: skippedIn(NAME) } : stretch;
  }
}
