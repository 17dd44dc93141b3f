// The attempts and the requests that one task is working on.
import { BatchRun, type Flow } from "./batch-run.ts";
import { headerOf, type Tag } from "./messages.ts";

export interface Runs {
  /** Undefined for one that is over. */
  of(tag: Tag): BatchRun | undefined;
  all(): BatchRun[];
}

interface Seen {
  readonly attempt: number;
  /** Undefined once it is done. */
  run: BatchRun | undefined;
}

/** Attempts rise in the order of commits, so a new attempt ends the older ones at its own txid and at every later one. */
export class BatchRuns implements Runs {
  readonly #flow: Flow;
  readonly #byTxid = new Map<number, Seen>();
  #floor = 0;

  constructor(flow: Flow) {
    this.#flow = flow;
  }

  of(tag: Tag): BatchRun | undefined {
    const { txid, attempt, floor } = headerOf(tag);
    const known = this.#byTxid.get(txid);
    if (known?.attempt === attempt) return known.run;
    if (attempt < this.#floor) return undefined;
    for (const [other, seen] of this.#byTxid) if (other <= txid && seen.attempt > attempt) return undefined;
    this.#floor = Math.max(this.#floor, floor);
    for (const [other, seen] of this.#byTxid) {
      if (seen.attempt >= (other >= txid ? attempt : this.#floor)) continue;
      seen.run?.abandon("failed");
      this.#byTxid.delete(other);
    }
    const seen: Seen = { attempt, run: undefined };
    seen.run = new BatchRun(this.#flow, tag, () => {
      seen.run = undefined;
    });
    this.#byTxid.set(txid, seen);
    return seen.run;
  }

  all(): BatchRun[] {
    return [...this.#byTxid.values()].flatMap(({ run }) => run ?? []);
  }
}

/** Nothing tells a task that a request has failed elsewhere, so an unfinished one is kept for the message timeout. */
export class RequestRuns implements Runs {
  readonly #flow: Flow;
  /** Oldest first. */
  readonly #open = new Map<Tag, { readonly run: BatchRun; readonly expiresMs: number }>();

  constructor(flow: Flow) {
    this.#flow = flow;
  }

  of(tag: Tag): BatchRun {
    const known = this.#open.get(tag);
    if (known) return known.run;
    const { context } = this.#flow;
    const now = context.now();
    for (const [other, { run, expiresMs }] of this.#open) {
      if (expiresMs > now) break;
      run.abandon("failed");
      this.#open.delete(other);
    }
    const run = new BatchRun(this.#flow, tag, () => this.#open.delete(tag));
    this.#open.set(tag, { run, expiresMs: now + 1000 * context.settings["topology.message.timeout.secs"] });
    return run;
  }

  all(): BatchRun[] {
    return [...this.#open.values()].map(({ run }) => run);
  }
}
