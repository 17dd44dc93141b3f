import type { Blame } from "./insight/findings.ts";
import type { Root, Verdict } from "./ledger.ts";
import type { EngineTuple } from "./tuple.ts";

/** The top of a tree that no ledger keeps: whoever made it is told of its verdict, and it has no timeout. */
export class Checksum implements Root {
  #verdict: Verdict | undefined;
  #high = 0;
  #low = 0;
  readonly #onVerdict: Root["settle"];
  /** The tuple, in other trees, that this whole tree stands for. */
  readonly above: EngineTuple | undefined;

  constructor(onVerdict: Root["settle"], above?: EngineTuple) {
    this.#onVerdict = onVerdict;
    this.above = above;
  }

  get verdict(): Verdict | undefined {
    return this.#verdict ?? (this.above?.awaited === false ? "faulted" : undefined);
  }

  toggle(high: number, low: number): void {
    this.#high ^= high;
    this.#low ^= low;
    if ((this.#high | this.#low) === 0) this.settle("acked");
  }

  settle(verdict: Verdict, blame?: Blame): void {
    if (this.#verdict !== undefined) return;
    this.#verdict = verdict;
    this.#onVerdict(verdict, blame);
  }
}
