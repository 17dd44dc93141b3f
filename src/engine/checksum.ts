import type { Root, Verdict } from "./ledger.ts";

/** The top of a tree that no ledger keeps: whoever made it is told of its verdict, and it has no timeout. */
export class Checksum implements Root {
  #verdict: Verdict | undefined;
  #high = 0;
  #low = 0;
  readonly #onVerdict: (verdict: Verdict) => void;
  readonly #isAwaited: () => boolean;

  constructor(onVerdict: (verdict: Verdict) => void, isAwaited: () => boolean = () => true) {
    this.#onVerdict = onVerdict;
    this.#isAwaited = isAwaited;
  }

  get verdict(): Verdict | undefined {
    return this.#verdict ?? (this.#isAwaited() ? undefined : "faulted");
  }

  toggle(high: number, low: number): void {
    this.#high ^= high;
    this.#low ^= low;
    if ((this.#high | this.#low) === 0) this.settle("acked");
  }

  settle(verdict: Verdict): void {
    if (this.#verdict !== undefined) return;
    this.#verdict = verdict;
    this.#onVerdict(verdict);
  }
}
