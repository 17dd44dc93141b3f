import type { Verdict } from "../engine/ledger.ts";
import type { EngineTuple } from "../engine/tuple.ts";

const HOLDING_MS = 20;

/** The delivery of a suspect on its own, or in a small group: wait for the child to be clear, send, and wait again. */
export class Trial {
  readonly tuple: EngineTuple;
  sent = false;
  /** A fail waits for the trial's end: pystorm fails a tuple and then exits, and that is a crash by this tuple. */
  heldVerdict: Verdict | undefined;
  /** Whether the child kept tuples well after it had read them, as a batching one does. */
  sawHolding = false;
  /** How long to wait for verdicts from a child that has read everything. */
  readonly #patienceMs: number;
  #sinceMs: number | undefined;
  #maxSize: number;
  #size = 1;

  constructor(tuple: EngineTuple, patienceMs: number, maxSize: number) {
    this.tuple = tuple;
    this.#patienceMs = patienceMs;
    this.#maxSize = maxSize;
  }

  get isSolo(): boolean {
    return this.#maxSize === 1;
  }

  get hasRoom(): boolean {
    return this.sent && this.#size < this.#maxSize;
  }

  /** Takes in another tuple, if the group is then no larger than that tuple's `maxSize` allows. */
  join(maxSize: number): boolean {
    if (!this.hasRoom || this.#size >= maxSize) return false;
    this.#maxSize = Math.min(this.#maxSize, maxSize);
    this.#size++;
    return true;
  }

  /** Whether the current wait is over, given a child that has read everything and still holds `holding` tuples. */
  waitIsOver(holding: number, now: number): boolean {
    this.#sinceMs ??= now;
    if (holding > 0 && now - this.#sinceMs < this.#patienceMs) return false;
    this.sawHolding ||= now - this.#sinceMs >= HOLDING_MS;
    this.#sinceMs = undefined;
    return true;
  }
}
