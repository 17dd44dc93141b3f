import { Inbox } from "../engine/inbox.ts";
import { spanOf } from "../engine/insight/tracer.ts";
import { type Runnable, type Scheduler, Slot } from "../engine/scheduler.ts";
import { EngineTuple } from "../engine/tuple.ts";
import { maskedSpan } from "../secrets/findings.ts";
import type { Settings } from "../topology/settings.ts";
import { sourceOf } from "../values/admit.ts";
import type { Exact } from "../values/value.ts";
import type { Sampled } from "./channel.ts";
import type { Link } from "./link.ts";
import type { Origins } from "./origins.ts";
import { toWire, type Wire } from "./wire-values.ts";

/** Batches that may be on their way to one task. Each task has its own, so a slow one holds up no other. */
const WINDOW = 4;
const MAX_BATCH_BYTES = 256 * 1024;
const NO_VALUES: readonly never[] = [];

/** The queue of a task in another worker, on this side of the link. It is emptied as fast as that task gives credit. */
export class Forwarder implements Runnable {
  readonly inbox: Inbox;
  /** Batches that were sent and have earned no credit yet. */
  unanswered = 0;
  readonly #link: Link;
  readonly #origins: Origins;
  readonly #scheduler: Scheduler;
  readonly #slot = new Slot(this);
  #batchSize = 1;

  constructor(taskId: number, settings: Settings, link: Link, origins: Origins, scheduler: Scheduler) {
    this.inbox = new Inbox(taskId, settings, () => this.wake());
    this.#link = link;
    this.#origins = origins;
    this.#scheduler = scheduler;
  }

  wake(): void {
    this.#scheduler.wake(this.#slot);
  }

  credit(batchSize: number): void {
    this.unanswered--;
    this.#batchSize = batchSize;
    if (this.inbox.size > 0) this.wake();
  }

  /** Tuples gather until the flush. */
  step(): number {
    return 0;
  }

  flush(): void {
    while (this.#link.isOpen && this.unanswered < WINDOW && this.inbox.size > 0) this.#sendBatch();
  }

  #sendBatch(): void {
    const { inbox } = this;
    const runs: number[] = [];
    const values: Wire[] = [];
    const sampled: Sampled = [];
    let head: EngineTuple | undefined;
    let [count, bytes] = [0, 0];
    for (; count < this.#batchSize && bytes < MAX_BATCH_BYTES && inbox.size > 0; count++) {
      const tuple = inbox.shift();
      if (head && isAlike(head, tuple)) {
        head.high ^= tuple.high;
        head.low ^= tuple.low;
        (runs[runs.length - 2] as number)++;
      } else {
        head = standInFor(tuple);
        runs.push(
          tuple.origin.task,
          this.#origins.streamIndexOf(tuple.origin),
          1,
          this.#link.track(head, inbox.taskId) ? 1 : 0,
        );
      }
      if (tuple.context !== undefined) {
        sampled.push([count, maskedSpan(spanOf(tuple))]);
        spanOf(tuple).hasLeft = true;
      }
      const exact = (sourceOf(tuple.values) ?? tuple.values) as readonly Exact[];
      for (let index = 0; index < exact.length; index++) values.push(toWire(exact[index] as Exact));
      bytes += tuple.bytes;
    }
    this.unanswered++;
    this.#link.send(["batch", inbox.taskId, runs, values, sampled]);
    inbox.consumed(count, this.#scheduler.now());
  }
}

/** Tuples of one tree can be acked as one, by the XOR of their edges. */
function isAlike(head: EngineTuple, tuple: EngineTuple): boolean {
  return (
    head.origin === tuple.origin && head.root === tuple.root && head.next === undefined && tuple.next === undefined
  );
}

/** Keeps a tuple's place in its trees, and lets its values go. */
function standInFor({ origin, root, high, low, next }: EngineTuple): EngineTuple {
  const standIn = new EngineTuple(origin, NO_VALUES, 0);
  standIn.root = root;
  standIn.high = high;
  standIn.low = low;
  standIn.next = next;
  return standIn;
}
