import type { Verdict } from "../engine/ledger.ts";
import type { EngineTuple } from "../engine/tuple.ts";

/** The delivery of a suspect on its own: wait for the child to be clear, send it, and wait again. */
export class Trial {
  readonly tuple: EngineTuple;
  sent = false;
  /** A fail waits for the trial's end: pystorm fails a tuple and then exits, and that is a crash by this tuple. */
  heldVerdict: Verdict | undefined;
  /** How long to wait for verdicts from a child that has read everything. */
  readonly #patienceMs: number;
  #sinceMs: number | undefined;
  /** Whether the child held tuples for all of that time, as a batching one does. */
  outwaited = false;

  constructor(tuple: EngineTuple, patienceMs: number) {
    this.tuple = tuple;
    this.#patienceMs = patienceMs;
  }

  /** Whether the current wait is over, given a child that has read everything and still holds `holding` tuples. */
  waitIsOver(holding: number, now: number): boolean {
    this.#sinceMs ??= now;
    if (holding > 0 && now - this.#sinceMs < this.#patienceMs) return false;
    this.outwaited ||= holding > 0;
    this.#sinceMs = undefined;
    return true;
  }
}
