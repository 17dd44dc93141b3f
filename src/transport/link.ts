import { type Cancel, type Clock, within } from "../engine/clock.ts";
import { plural } from "../engine/errors.ts";
import type { Blame } from "../engine/insight/findings.ts";
import type { Search } from "../engine/insight/search.ts";
import type { Verdict } from "../engine/ledger.ts";
import type { LogSink } from "../engine/log.ts";
import type { EngineTuple } from "../engine/tuple.ts";
import type { Blamed, Channel, Dial, Listener, Message } from "./channel.ts";
import type { Forwarder } from "./forwarder.ts";
import type { Seat } from "./roster.ts";

const [FIRST_RETRY_MS, LAST_RETRY_MS] = [10, 500];
/** Workers start at different times, so a link that is not yet up is no news for this long. */
const QUIET_MS = 10_000;
const SEARCH_MS = 3000;

export interface LinkOptions {
  readonly name: string;
  readonly clock: Clock;
  readonly log: LogSink;
  readonly dial: Dial;
  hello(to: Seat): Message;
}

/**
 * The way to one other worker. That worker tracks what it is sent as trees of its own, and returns one verdict for each.
 * So when the connection breaks, exactly the trees that it held fail, at once.
 */
export class Link implements Listener {
  readonly name: string;
  readonly forwarders = new Map<number, Forwarder>();
  isOpen = false;
  isLoading = false;
  batches = 0;
  /** Connections that broke after they had carried untracked tuples. */
  leaks = 0;
  /** Why it is not open. */
  trouble = "it has no address yet";
  readonly #options: LinkOptions;
  /** The context of each is the task that it was sent to. */
  readonly #awaited = new Map<number, EngineTuple>();
  readonly #searches = new Map<number, (holders: Blamed) => void>();
  #searchCount = 0;
  #tracked = 0;
  #carriedUntracked = false;
  #seat: Seat | undefined;
  #channel: Channel | undefined;
  #retryMs = FIRST_RETRY_MS;
  #cancelRetry: Cancel | undefined;
  /** When to say that it is down; undefined once that is said. */
  #complainMs: number | undefined;

  constructor(options: LinkOptions) {
    this.name = options.name;
    this.#options = options;
    this.#complainMs = options.clock.now() + QUIET_MS;
  }

  get idle(): boolean {
    for (const { inbox, unanswered } of this.forwarders.values()) if (inbox.size + unanswered > 0) return false;
    return true;
  }

  get unsettled(): number {
    return this.#awaited.size;
  }

  leadTo(seat: Seat): void {
    const place = (each: Seat | undefined) => `${each?.address?.host}:${each?.address?.port}/${each?.epoch}`;
    if (place(seat) === place(this.#seat)) return;
    this.#seat = seat;
    this.#drop("the worker was moved");
    this.#connect();
  }

  /** Returns whether the tuple is in a tree, and so will get a verdict. */
  track(tuple: EngineTuple, task: number): boolean {
    tuple.context = task;
    if (tuple.root === undefined) this.#carriedUntracked = true;
    else this.#awaited.set(this.#tracked++, tuple);
    return tuple.root !== undefined;
  }

  send(batch: Message): void {
    this.batches++;
    this.#channel?.send(batch);
  }

  async locate<Key>(search: Search<Key>): Promise<void> {
    for (const [task, { inbox }] of this.forwarders) inbox.forEach(search.visitor(task, "unsent"));
    const sought = new Map<number, { keys: readonly Key[]; task: number }>();
    for (const [number, tuple] of this.#awaited) {
      const keys = search.keysOf(tuple);
      if (keys.length > 0) sought.set(number, { keys, task: tuple.context as number });
    }
    if (sought.size === 0) return;
    const holders = await this.#askWhoHolds([...sought.keys()]);
    for (const [number, blame] of holders) for (const key of sought.get(number)?.keys ?? []) search.add(key, blame);
    for (const [number] of holders) sought.delete(number);
    for (const { keys, task } of sought.values()) for (const key of keys) search.add(key, { task, role: "sent" });
  }

  async #askWhoHolds(numbers: readonly number[]): Promise<Blamed> {
    const id = this.#searchCount++;
    let holders: Blamed = [];
    const answered = new Promise<Blamed>((resolve) => this.#searches.set(id, resolve)).then((given) => {
      holders = given;
    });
    this.#channel?.send(["search", id, numbers]);
    await within(this.#options.clock, SEARCH_MS, answered);
    this.#searches.delete(id);
    return holders;
  }

  /** Forgets the tuples whose trees have ended without them. */
  sweep(): void {
    for (const [number, tuple] of this.#awaited) if (!tuple.awaited) this.#awaited.delete(number);
  }

  close(): void {
    this.#cancelRetry?.();
    this.#channel?.close();
    this.#channel = undefined;
    this.isOpen = false;
    for (const answer of this.#searches.values()) answer([]);
  }

  hear(message: Message): void {
    if (message[0] === "answers") {
      const [, acked, failed, faulted, credits, blamed = []] = message;
      const blames = blamed.length > 0 ? new Map(blamed) : undefined;
      this.#settle(acked, "acked");
      this.#settle(failed, "failed", "failed", blames);
      this.#settle(faulted, "faulted", "faulted", blames);
      for (let at = 0; at < credits.length; at += 2) {
        this.forwarders.get(credits[at] as number)?.credit(credits[at + 1] as number);
      }
    } else if (message[0] === "found") {
      this.#searches.get(message[1])?.(message[2]);
    } else if (message[0] === "loading") {
      this.isLoading = message[1];
      if (!this.isOpen) this.#opened();
    } else {
      this.broke(message[0] === "refusal" ? message[1] : `it sent a ${message[0]}`);
    }
  }

  broke(reason: string): void {
    const { clock, log } = this.#options;
    this.#drop(reason);
    if (this.#complainMs !== undefined && clock.now() >= this.#complainMs) {
      const { host, port } = this.#seat?.address ?? {};
      log({ level: "warn", message: `cannot reach ${this.name} at ${host}:${port}: ${reason}. Tuples for it wait` });
      this.#complainMs = undefined;
    }
    this.#cancelRetry = clock.after(this.#retryMs, () => this.#connect());
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
  }

  #connect(): void {
    const seat = this.#seat;
    if (!seat?.address) return;
    this.#channel = this.#options.dial(seat.address, this);
    this.#channel.send(this.#options.hello(seat));
  }

  #opened(): void {
    this.isOpen = true;
    this.#retryMs = FIRST_RETRY_MS;
    if (this.#complainMs === undefined) this.#options.log({ level: "info", message: `reached ${this.name}` });
    for (const forwarder of this.forwarders.values()) forwarder.wake();
  }

  /** A failure that comes with no blame is laid on the task that the tuple was sent to, in `role`. */
  #settle(numbers: readonly number[], verdict: Verdict, role?: Blame["role"], blames?: Map<number, Blame>): void {
    for (const number of numbers) {
      const tuple = this.#awaited.get(number);
      tuple?.settle(verdict, role && (blames?.get(number) ?? { task: tuple.context as number, role }));
      this.#awaited.delete(number);
    }
  }

  #drop(reason: string): void {
    const { clock, log } = this.#options;
    if (this.isOpen) {
      const failing = this.#awaited.size === 0 ? "" : `. ${plural(this.#awaited.size, "tree")} that it held fail`;
      log({ level: failing || !this.idle ? "warn" : "debug", message: `lost ${this.name}: ${reason}${failing}` });
      this.#complainMs = clock.now() + QUIET_MS;
    }
    this.close();
    this.trouble = reason;
    this.isLoading = false;
    if (this.#carriedUntracked) this.leaks++;
    this.#carriedUntracked = false;
    this.#settle([...this.#awaited.keys()], "faulted", "lost");
    this.#tracked = 0;
    for (const forwarder of this.forwarders.values()) forwarder.unanswered = 0;
  }
}
