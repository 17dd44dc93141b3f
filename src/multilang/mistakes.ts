import { ExplainedError } from "../engine/errors.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { admit } from "../values/admit.ts";
import { preview } from "../values/json-encode.ts";

/** A child's departures from the protocol that Storm would not survive. Messages complete "The child ...". */
export class Mistakes {
  readonly #strict: boolean;
  readonly #log: TaskLog;
  readonly #abort: (error: Error) => void;

  constructor(strict: boolean, log: TaskLog, abort: (error: Error) => void) {
    this.#strict = strict;
    this.#log = log;
    this.#abort = abort;
  }

  /** One that does no harm here. */
  tolerate(message: () => string): void {
    if (this.#strict) this.#stop(message());
  }

  /** One that may hide a bug in the script. */
  warn(kind: string, message: string): void {
    if (this.#strict) this.#stop(message);
    else this.#log.warnOnce(kind, `the child ${message}`);
  }

  /** One that costs a tuple. */
  report(message: string): void {
    if (this.#strict) this.#stop(message);
    else this.#log.recurringError(`the child ${message}`);
  }

  #stop(message: string): void {
    this.#abort(new ExplainedError(`the child ${message}. Strict mode makes this an error, as it is on Storm`));
  }
}

/** Any part of a child's message, however large or deep, for a message of ours. */
export function showField(value: unknown): string {
  if (value === undefined) return "nothing";
  try {
    admit([value], 16);
    return preview(value as never);
  } catch {
    return "a deeply nested value";
  }
}
