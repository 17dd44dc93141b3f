import type { Log, LogLevel } from "../topology/component.ts";
import type { Clock } from "./clock.ts";
import { describeError, plural } from "./errors.ts";
import type { LogRecord, LogSink } from "./log.ts";
import { LogBudget } from "./log-budget.ts";

const ERROR_BURST = 100;
const ERRORS_PER_SEC = 1;

/** One task's voice in the log. It outlives restarts, and so do its limits. */
export class TaskLog implements Log {
  readonly trace = (message: string): void => this.write("trace", message);
  readonly debug = (message: string): void => this.write("debug", message);
  readonly info = (message: string): void => this.write("info", message);
  readonly warn = (message: string): void => this.write("warn", message);
  readonly error = (message: string): void => this.write("error", message);
  onError: ((message: string) => void) | undefined;
  readonly #sink: LogSink;
  readonly #clock: Clock;
  /** Undefined for a worker as a whole. */
  readonly #component: string | undefined;
  /** Undefined for a component as a whole. */
  readonly #task: number | undefined;
  readonly #warned = new Set<string>();
  readonly #errors = new LogBudget(ERROR_BURST, ERRORS_PER_SEC);

  constructor(sink: LogSink, clock: Clock, component: string | undefined, task: number | undefined) {
    this.#sink = sink;
    this.#clock = clock;
    this.#component = component;
    this.#task = task;
  }

  write(level: LogLevel, message: string, source?: LogRecord["source"]): void {
    const record = { level, message: String(message), component: this.#component, task: this.#task };
    this.#sink(source ? { ...record, source } : record);
    if (level === "error") this.onError?.(record.message);
  }

  /** Warns of the first mistake of each kind. */
  warnOnce(kind: string, message: string): void {
    if (this.#warned.has(kind)) return;
    this.#warned.add(kind);
    this.warn(message);
  }

  hasWarned(kind: string): boolean {
    return this.#warned.has(kind);
  }

  /** Logs an error that may recur with every tuple, up to a rate. */
  recurringError(error: unknown, lead: () => string = () => ""): void {
    if (!this.#errors.spend(1, this.#clock.now())) return;
    this.reportDropped();
    this.error(lead() + describeError(error));
  }

  reportDropped(): void {
    const dropped = this.#errors.takeDropped();
    if (dropped > 0) this.warn(`left ${plural(dropped, "further error")} out of the log`);
  }
}
