import type { Clock } from "../engine/clock.ts";
import { plural } from "../engine/errors.ts";
import { LogBudget } from "../engine/log-budget.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { shorten } from "../values/json-encode.ts";

const BURST_BYTES = 4 * 2 ** 20;
const BYTES_PER_SEC = 256 * 1024;
/** What a line costs beyond its text, so that a flood of short ones is limited too. */
const LINE_OVERHEAD_BYTES = 100;
const TAIL_LINES = 20;
const TAIL_LINE_LENGTH = 500;

/** Logs what a child prints, up to a rate, and keeps the last lines for the report of its end. */
export class PrintedOutput {
  readonly #log: TaskLog;
  readonly #clock: Clock;
  readonly #budget = new LogBudget(BURST_BYTES, BYTES_PER_SEC);
  #recent: string[] = [];
  #droppedLength = 0;

  constructor(log: TaskLog, clock: Clock) {
    this.#log = log;
    this.#clock = clock;
  }

  get tail(): string[] {
    return this.#recent.slice(-TAIL_LINES).map((line) => shorten(line, TAIL_LINE_LENGTH));
  }

  line(source: "stdout" | "stderr", line: string): void {
    if (this.#recent.push(line) > 4 * TAIL_LINES) this.#recent = this.#recent.slice(-TAIL_LINES);
    if (this.#budget.spend(line.length + LINE_OVERHEAD_BYTES, this.#clock.now())) this.#log.write("info", line, source);
    else this.#droppedLength += line.length + 1;
  }

  reportDropped(): void {
    const lines = this.#budget.takeDropped();
    if (lines === 0) return;
    const size = plural(this.#droppedLength, "character");
    this.#log.warn(`dropped ${plural(lines, "printed line")} (${size}): the child prints faster than it may be logged`);
    this.#droppedLength = 0;
  }
}
