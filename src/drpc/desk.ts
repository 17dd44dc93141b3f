import type { Cancel } from "../engine/clock.ts";

export interface Call {
  readonly id: string;
  readonly args: string;
  readonly desk: Desk;
  /** Tells a caller who times out how far the request got. */
  stage: "queued" | "held" | "released";
  end(outcome: string | Error): void;
}

/** A spout task, as its server sees it. */
export interface Taker {
  readonly desk: Desk;
  /** Ids, which stay here until the task releases them, even if their calls have ended. */
  readonly held: Set<string>;
  window: number;
  push(call: Call): void;
}

/** One function's waiting calls, and the tasks that take them. */
export class Desk {
  readonly name: string;
  readonly queue = new Set<Call>();
  /** The one that has gone longest without a request is first. */
  readonly takers = new Set<Taker>();
  /** Set while it waits for a lost worker to come back. */
  cancelClosing: Cancel | undefined;

  constructor(name: string) {
    this.name = name;
  }

  /** Pushes calls, oldest first, each to the task that holds fewest. */
  dispatch(): void {
    for (const call of this.queue) {
      const taker = this.freest();
      if (!taker) return;
      this.queue.delete(call);
      this.takers.delete(taker);
      this.takers.add(taker);
      taker.held.add(call.id);
      call.stage = "held";
      taker.push(call);
    }
  }

  freest(): Taker | undefined {
    let best: Taker | undefined;
    for (const taker of this.takers) {
      if (taker.held.size < Math.min(taker.window, best?.held.size ?? Number.POSITIVE_INFINITY)) best = taker;
    }
    return best;
  }
}
