import type { Verdict } from "../engine/ledger.ts";
import type { EngineTuple } from "../engine/tuple.ts";
import type { BoltFeed, ShellBoltOutput } from "./bolt-feed.ts";
import type { Suspects } from "./suspects.ts";
import { Trial } from "./trial.ts";

/** A first-time suspect is most likely innocent, so little time is spent on isolating it. */
const FIRST_TRIAL_PATIENCE_MS = 200;
/** Each trial costs a batching child a whole flush, so its suspects are narrowed down by this factor a crash. */
const GROUPS_PER_CRASH = 4;

/** Stands before a bolt's child, and keeps the tuples that were in hand at a crash apart from the rest. */
export class Quarantine {
  trial: Trial | undefined;
  readonly #feed: BoltFeed;
  readonly #suspects: Suspects;
  readonly #out: ShellBoltOutput;

  constructor(feed: BoltFeed, suspects: Suspects, out: ShellBoltOutput) {
    this.#feed = feed;
    this.#suspects = suspects;
    this.#out = out;
  }

  get hasRoom(): boolean {
    return (this.trial === undefined || this.trial.hasRoom) && !this.#feed.full;
  }

  /** Sends a tuple on, or starts its trial. */
  admit(tuple: EngineTuple): void {
    const suspect = this.#suspects.find(tuple);
    const { childHolds } = this.#suspects;
    if (suspect === undefined) {
      this.trial?.join(Number.POSITIVE_INFINITY);
      this.#feed.send(tuple);
      return;
    }
    const maxSize = childHolds ? Math.ceil(suspect.company / GROUPS_PER_CRASH) : 1;
    const patienceMs = childHolds || suspect.crashes > 1 ? this.#feed.patienceMs : FIRST_TRIAL_PATIENCE_MS;
    if (this.trial?.join(maxSize)) this.#feed.send(tuple);
    else this.trial = new Trial(tuple, patienceMs, maxSize);
  }

  /** Whether the verdict is kept until the trial's end. */
  holdsBack(tuple: EngineTuple, verdict: Verdict): boolean {
    if (tuple !== this.trial?.tuple || !this.trial.isSolo) return false;
    this.trial.heldVerdict = verdict;
    return true;
  }

  advance(now: number): void {
    const { trial } = this;
    if (trial && this.#feed.window.caughtUp && trial.waitIsOver(this.#feed.holding, now)) {
      this.#suspects.childHolds ||= trial.sawHolding;
      if (!trial.sent) this.#feed.send(trial.tuple);
      if (trial.sent || trial.tuple.settled) this.trial = undefined;
      if (trial.heldVerdict) this.#out.settle(trial.tuple, trial.heldVerdict);
      trial.sent = true;
    }
    if (this.trial) this.#feed.probe();
  }
}
