import { shorten } from "../../values/json-encode.ts";
import type { Clock } from "../clock.ts";
import { describeError } from "../errors.ts";
import { LogBudget } from "../log-budget.ts";
import { describeTuple } from "../observer.ts";
import type { EngineTuple } from "../tuple.ts";
import type { Blame } from "./findings.ts";

const [BURST, PER_SEC] = [1000, 100];
/** A tuple of this size costs as much to show as one more tuple. */
const BYTES_PER_COST = 10_000;
const MAX_ERROR_LENGTH = 2000;
/** A child reports an error just before it fails the tuple that caused it. */
const RELATED_MS = 1000;

/** Says who failed a tuple, always, and what it was, up to a rate. */
export class Blames {
  readonly #task: number;
  readonly #clock: Clock;
  readonly #budget = new LogBudget(BURST, PER_SEC);
  #lastError: { readonly message: string; readonly atMs: number } | undefined;

  constructor(task: number, clock: Clock) {
    this.#task = task;
    this.#clock = clock;
  }

  logged(message: string): void {
    this.#lastError = { message, atMs: this.#clock.now() };
  }

  /** `thrown` is what the bolt's code threw, if it did. */
  of(tuple: EngineTuple, verdict: "failed" | "faulted", thrown?: { readonly error: unknown }): Blame {
    const now = this.#clock.now();
    const blame = { task: this.#task, role: thrown ? "threw" : verdict } as const;
    if (!this.#budget.spend(1 + tuple.bytes / BYTES_PER_COST, now)) return blame;
    const isRelated = verdict === "faulted" && this.#lastError && now - this.#lastError.atMs < RELATED_MS;
    const error = thrown ? describeError(thrown.error) : isRelated ? this.#lastError?.message : undefined;
    return { ...blame, tuple: describeTuple(tuple), error: error && shorten(error, MAX_ERROR_LENGTH) };
  }
}
