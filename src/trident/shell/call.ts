import type { Root, Verdict } from "../../engine/ledger.ts";
import type { Values } from "../../values/value.ts";

/** Some rows that a child has been asked to work on. It is their tuples' root, so the child's host keeps track of them. */
export class Call implements Root {
  verdict: Verdict | undefined = undefined;
  readonly done: Promise<void>;
  readonly emit: (index: number, values: Values) => void;
  /** The rows that have not been acked, and whatever else it waits for. */
  left: number;
  #resolve!: () => void;
  #reject!: (error: Error) => void;

  constructor(rows: number, emit: Call["emit"]) {
    this.left = rows;
    this.emit = emit;
    this.done = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  /** Counts one row off. */
  toggle(): void {
    if (--this.left === 0) this.settle("acked");
  }

  settle(verdict: Verdict): void {
    this.verdict ??= verdict;
    if (verdict === "acked") this.#resolve();
  }

  fail(error: Error): void {
    this.settle("failed");
    this.#reject(error);
  }
}
