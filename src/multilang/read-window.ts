import { Pace } from "../engine/pace.ts";
import { Queue } from "../engine/queue.ts";

const MAX_UNREAD_BYTES = 4 * 2 ** 20;

/**
 * Bounds what a bolt's child has been sent and has not read. A full pipe does not: stock clients drain it into
 * memory. A child proves its reading by settling or anchoring a tuple, or by answering the heartbeat after it.
 */
export class ReadWindow {
  readUpTo = 0;
  /** The child was done with every tuple up to this one when it last answered. */
  #doneUpTo = -1;
  #sentUpTo = 0;
  #heartbeatAfter = -1;
  /** For each unanswered heartbeat, the last tuple sent before it. */
  readonly #heartbeats = new Queue<number>();
  /** How many of those may have been answered after all. */
  #doubts = 0;
  readonly #unreadSizes = new Queue<number>();
  #unreadBytes = 0;
  #newlyRead = 0;
  readonly #pace: Pace;

  constructor(maxUnread: number) {
    this.#pace = new Pace(maxUnread);
  }

  get unread(): number {
    return this.#unreadSizes.size;
  }

  get full(): boolean {
    return this.#unreadSizes.size >= this.#pace.limit || this.#unreadBytes >= MAX_UNREAD_BYTES;
  }

  get caughtUp(): boolean {
    return this.#doneUpTo === this.#sentUpTo;
  }

  /** The id of the first tuple that a child which works in order may still be busy with. */
  get firstUndone(): number {
    return Math.max(this.readUpTo, this.#doneUpTo + 1);
  }

  get unansweredHeartbeats(): number {
    return this.#heartbeats.size;
  }

  get awaitsHeartbeat(): boolean {
    return this.#heartbeats.size > this.#doubts;
  }

  /** Whether tuples have been sent since the last heartbeat. */
  get unprobed(): boolean {
    return this.#heartbeatAfter < this.#sentUpTo;
  }

  /** Whether a child that settles nothing needs a heartbeat now, for the window to keep moving. */
  get probeDue(): boolean {
    return this.#sentUpTo - Math.max(this.#heartbeatAfter, this.readUpTo) >= this.#pace.limit / 2 || this.full;
  }

  sent(bytes: number): void {
    this.#sentUpTo++;
    this.#unreadSizes.push(bytes);
    this.#unreadBytes += bytes;
  }

  heartbeatSent(): void {
    this.#heartbeatAfter = this.#sentUpTo;
    this.#heartbeats.push(this.#sentUpTo);
  }

  heartbeatAnswered(): void {
    const id = this.#dropHeartbeat();
    if (id !== undefined) this.done(id);
  }

  /** A `sync` that may be no answer shows no reading, but the child cannot be blamed for silence either. */
  heartbeatDoubted(): void {
    if (this.awaitsHeartbeat) this.#doubts++;
  }

  done(id: number): void {
    this.#doneUpTo = Math.max(this.#doneUpTo, Math.min(id, this.#sentUpTo));
    this.read(this.#doneUpTo);
  }

  read(id: number): void {
    for (; this.readUpTo < id; this.readUpTo++) {
      this.#unreadBytes -= this.#unreadSizes.shift() as number;
      this.#newlyRead++;
    }
  }

  /** Called after a run of messages. */
  update(now: number): void {
    if (this.#newlyRead === 0) return;
    this.#pace.consumed(this.#newlyRead, now);
    this.#newlyRead = 0;
    // A heartbeat from before a tuple that has been read was answered, even if the answer was not recognised.
    while ((this.#heartbeats.peek() ?? this.readUpTo) < this.readUpTo) this.#dropHeartbeat();
  }

  #dropHeartbeat(): number | undefined {
    const id = this.#heartbeats.shift();
    this.#doubts = Math.min(this.#doubts, this.#heartbeats.size);
    return id;
  }
}
