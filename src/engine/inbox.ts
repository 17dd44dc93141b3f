import type { Settings } from "../topology/settings.ts";
import { Pace } from "./pace.ts";
import { Queue } from "./queue.ts";
import type { EngineTuple } from "./tuple.ts";

/** A task that is slowed while a queue that it feeds is full. */
export interface Sender {
  block(): void;
  unblock(): void;
}

/** Where tuples for one task go. */
export interface Receiver {
  readonly taskId: number;
  /** The length at which it is full, which follows its consumer's pace. */
  readonly limit: number;
  /** Tuples that it would take before it is full. */
  readonly room: number;
  /** Past its configured size, not only past what its consumer's pace calls for. */
  readonly overloaded: boolean;
  /** Past the hard limit for an edge that closes a cycle. */
  readonly overflowing: boolean;
  addSender(sender: Sender): void;
  push(tuple: EngineTuple): void;
}

/** A cycle may hold this many times a queue's usual bytes. */
const CYCLE_BYTES_FACTOR = 16;

/** A bolt task's queue. It never refuses a tuple: when full, it stops its senders from taking more input. */
export class Inbox implements Receiver {
  readonly taskId: number;
  readonly #tuples = new Queue<EngineTuple>();
  readonly #senders = new Set<Sender>();
  readonly #pace: Pace;
  readonly #maxSize: number;
  readonly #maxBytes: number;
  readonly #maxCycleSize: number;
  readonly #onWork: () => void;
  #bytes = 0;
  #full = false;

  constructor(taskId: number, settings: Settings, onWork: () => void) {
    this.taskId = taskId;
    this.#maxSize = settings["topology.executor.receive.buffer.size"];
    this.#maxBytes = settings["shamal.queue.max.bytes"];
    this.#maxCycleSize = settings["shamal.cycle.max.queued"];
    this.#pace = new Pace(this.#maxSize);
    this.#onWork = onWork;
  }

  get size(): number {
    return this.#tuples.size;
  }

  get first(): EngineTuple {
    return this.#tuples.peek() as EngineTuple;
  }

  get limit(): number {
    return this.#pace.limit;
  }

  /** It is holding its senders up. */
  get isFull(): boolean {
    return this.#full;
  }

  get room(): number {
    return this.#pace.limit - this.size;
  }

  get overloaded(): boolean {
    return this.size > this.#maxSize || this.#bytes > this.#maxBytes;
  }

  get overflowing(): boolean {
    return this.size >= this.#maxCycleSize || this.#bytes >= this.#maxBytes * CYCLE_BYTES_FACTOR;
  }

  addSender(sender: Sender): void {
    if (this.#full && !this.#senders.has(sender)) sender.block();
    this.#senders.add(sender);
  }

  removeSender(sender: Sender): void {
    this.#senders.delete(sender);
  }

  push(tuple: EngineTuple): void {
    this.#tuples.push(tuple);
    this.#bytes += tuple.bytes;
    const size = this.#tuples.size;
    if (size === 1) this.#onWork();
    if (!this.#full && (size >= this.#pace.limit || this.#bytes >= this.#maxBytes)) {
      this.#full = true;
      for (const sender of this.#senders) sender.block();
    }
  }

  forEach(visit: (tuple: EngineTuple) => void): void {
    this.#tuples.forEach(visit);
  }

  shift(): EngineTuple {
    const tuple = this.#tuples.shift() as EngineTuple;
    this.#bytes -= tuple.bytes;
    return tuple;
  }

  /** Called after a run of `shift`s. Senders resume at half the limit, so that they work in batches too. */
  consumed(count: number, now: number): void {
    this.#pace.consumed(count, now);
    if (this.#full && this.size <= this.#pace.limit / 2 && this.#bytes <= this.#maxBytes / 2) {
      this.#full = false;
      for (const sender of this.#senders) sender.unblock();
    }
  }
}
