import type { Blame, Span } from "./insight/findings.ts";
import { Queue } from "./queue.ts";

/** `failed` is a bolt's own decision; `faulted` is a throw, a crash, a refused emit or a timeout. */
export type Verdict = "acked" | "failed" | "faulted";

/** The spout tuple at the top of a tree, as the tuples below it see it. */
export interface Root {
  readonly verdict: Verdict | undefined;
  /** XORs a 64-bit value, given as two halves, into the tree's checksum. */
  toggle(high: number, low: number): void;
  settle(verdict: Verdict, blame?: Blame): void;
}

/** Each edge of a tree is toggled twice, when made and when acked, so the checksum is zero when all are done. */
export class Tree implements Root {
  verdict: Verdict | undefined = undefined;
  /** Absent from a failure that was a timeout. */
  blame: Blame | undefined = undefined;
  span: Span | undefined = undefined;
  high = 0;
  low = 0;
  older: Tree | undefined = undefined;
  newer: Tree | undefined = undefined;
  readonly ledger: Ledger;
  readonly messageId: unknown;
  /** Which instance of the spout emitted it. */
  readonly generation: number;
  readonly bornMs: number;

  constructor(ledger: Ledger, messageId: unknown, generation: number, bornMs: number) {
    this.ledger = ledger;
    this.messageId = messageId;
    this.generation = generation;
    this.bornMs = bornMs;
  }

  toggle(high: number, low: number): void {
    this.high ^= high;
    this.low ^= low;
    if ((this.high | this.low) === 0) this.settle("acked");
  }

  settle(verdict: Verdict, blame?: Blame): void {
    if (this.verdict !== undefined) return;
    this.verdict = verdict;
    this.blame = blame;
    this.ledger.close(this);
  }
}

/** One spout task's open trees, oldest first, and the verdicts that it has yet to hear. */
export class Ledger {
  readonly verdicts = new Queue<Tree>();
  #open = 0;
  #oldest: Tree | undefined;
  #newest: Tree | undefined;
  #excusedMs = 0;
  readonly #onVerdict: () => void;

  constructor(onVerdict: () => void) {
    this.#onVerdict = onVerdict;
  }

  get pending(): number {
    return this.#open + this.verdicts.size;
  }

  open(messageId: unknown, generation: number, now: number): Tree {
    const tree = new Tree(this, messageId, generation, Math.ceil(now - this.#excusedMs));
    tree.older = this.#newest;
    if (this.#newest) this.#newest.newer = tree;
    else this.#oldest = tree;
    this.#newest = tree;
    this.#open++;
    return tree;
  }

  close(tree: Tree): void {
    const { older, newer } = tree;
    if (older) older.newer = newer;
    else this.#oldest = newer;
    if (newer) newer.older = older;
    else this.#newest = older;
    tree.older = tree.newer = undefined;
    this.#open--;
    this.verdicts.push(tree);
    this.#onVerdict();
  }

  /** Keeps `ms` from counting towards any tree's timeout. */
  excuse(ms: number): void {
    this.#excusedMs += ms;
  }

  /** In whole milliseconds, which are right on average. */
  ageOf(tree: Tree, now: number): number {
    return Math.max(0, Math.ceil(now - this.#excusedMs) - tree.bornMs);
  }

  /** Fails the trees that are older than the timeout, and returns them. */
  expire(now: number, timeoutMs: number): Tree[] {
    const expired = [];
    while (this.#oldest && now - this.#excusedMs - this.#oldest.bornMs >= timeoutMs) {
      expired.push(this.#oldest);
      this.#oldest.settle("faulted");
    }
    return expired;
  }
}
