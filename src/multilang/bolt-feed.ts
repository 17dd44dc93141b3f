import { holdingPatienceMs } from "../engine/bolt-task.ts";
import { plural } from "../engine/errors.ts";
import type { HostBoltOutput, HostContext } from "../engine/hosting.ts";
import type { Span } from "../engine/insight/findings.ts";
import type { Verdict } from "../engine/ledger.ts";
import { describeTuple } from "../engine/observer.ts";
import type { EngineTuple } from "../engine/tuple.ts";
import { ValueError } from "../values/value.ts";
import type { Conversation } from "./conversation.ts";
import { Deliveries } from "./deliveries.ts";
import { ReadWindow } from "./read-window.ts";
import { UnsettledCap } from "./unsettled-cap.ts";
import { PULSE_MS } from "./watchdog.ts";
import { Workload } from "./workload.ts";

const PULSES_PER_HEARTBEAT = 1000 / PULSE_MS;
/** Tracked tuples that a child may hold beyond the recent ones, however far the cap has been raised. */
const MAX_STRAGGLERS = 100_000;

/** The part of the engine that a bolt's child needs. */
export type ShellBoltOutput = Omit<HostBoltOutput, "emit" | "ack" | "fail" | "sendJointly" | "sendTracked">;

/** Writes tuples, ticks and heartbeats to a bolt's child, and keeps account of what it has read and settled. */
export class BoltFeed {
  readonly deliveries = new Deliveries((tuple) => this.#expire(tuple));
  readonly window: ReadWindow;
  readonly patienceMs: number;
  /** Sent and not settled, ticks aside. */
  holding = 0;
  readonly #workload: Workload;
  readonly #cap: UnsettledCap;
  readonly #conversation: Conversation;
  readonly #context: HostContext;
  readonly #out: ShellBoltOutput;
  #forgottenUntracked = 0;
  #heartbeats = 0;
  #lastTickId = 0;
  #pulses = 0;
  /** It keeps tuples that it has read, so only a heartbeat shows when it is done with one. */
  #keepsTuples = false;

  constructor(conversation: Conversation, context: HostContext, out: ShellBoltOutput) {
    const { settings } = context;
    this.#conversation = conversation;
    this.#context = context;
    this.#out = out;
    this.#workload = new Workload(context.meter);
    this.patienceMs = holdingPatienceMs(settings["topology.tick.tuple.freq.secs"]);
    this.window = new ReadWindow(settings["shamal.multilang.max.unread"]);
    this.#cap = new UnsettledCap(settings["shamal.multilang.max.unsettled"], this.patienceMs);
  }

  get full(): boolean {
    return this.window.full || this.#cap.full || this.deliveries.stragglers >= MAX_STRAGGLERS;
  }

  send(tuple: EngineTuple): void {
    if (!this.#write(tuple)) return;
    this.holding++;
    if (typeof tuple.context === "object")
      this.#workload.sample(this.deliveries.lastId, tuple.context as Span, this.#context.clock.now());
    this.#cap.sent(tuple.bytes);
    // Until a child has settled something, heartbeats are its only sign of life between slow tuples.
    if (!this.#conversation.batched && (!this.#cap.everSettled || this.window.probeDue)) this.heartbeat();
  }

  /** Ticks pass every limit, so one is dropped while the last is unread. */
  sendTick(tick: EngineTuple): void {
    if (this.#lastTickId > this.window.readUpTo || !this.#write(tick)) return;
    this.#lastTickId = this.deliveries.lastId;
    this.probe();
  }

  /** Heartbeat ids count down from -1, apart from tuples' ids. */
  heartbeat(): void {
    const id = String(-++this.#heartbeats);
    this.#conversation.writer.message({ id, comp: null, stream: "__heartbeat", task: -1, tuple: [] });
    this.window.heartbeatSent();
  }

  heartbeatAnswered(): void {
    this.window.heartbeatAnswered();
    this.#keepsTuples = this.holding > this.window.unread;
  }

  /** What was sent is about to be written. */
  flushing(): void {
    if (this.#keepsTuples && !this.#conversation.batched && !this.window.awaitsHeartbeat) this.probe();
    this.#workload.update(this.#context.clock.now(), this.#isBusy);
  }

  /** Called after a run of messages. */
  heard(): void {
    const now = this.#context.clock.now();
    this.window.update(now);
    this.#workload.heard(now, this.#isBusy, this.window.readUpTo);
  }

  get #isBusy(): boolean {
    return this.window.unread > 0 && !this.#out.overloaded;
  }

  isHeartbeat(id: number): boolean {
    return id < 0 && id >= -this.#heartbeats;
  }

  isUnansweredHeartbeat(id: number): boolean {
    return -id > this.#heartbeats - this.window.unansweredHeartbeats;
  }

  /** Makes sure that the child will say when it is done with what it has been sent. */
  probe(): void {
    if (!this.window.caughtUp && (this.window.unprobed || !this.window.awaitsHeartbeat)) this.heartbeat();
  }

  /** Takes a tuple off the books, if it is on them. */
  release(id: number): EngineTuple | undefined {
    const tuple = this.deliveries.remove(id);
    if (tuple === undefined) return undefined;
    this.window.read(id);
    if (!tuple.isTick) this.#released(id, tuple.bytes);
    return tuple;
  }

  releaseExpired(id: number, verdict: Verdict): void {
    if (this.holding > 0) this.#released(id, undefined);
    if (this.#forgottenUntracked === 0) return;
    this.#forgottenUntracked--;
    this.#out.settleForgotten(1, verdict);
  }

  pulse(): void {
    this.flushing();
    if (++this.#pulses % PULSES_PER_HEARTBEAT === 0) {
      this.deliveries.sweep();
      if (!this.window.awaitsHeartbeat) this.heartbeat();
    }
    if (this.#cap.full) this.probe();
    if (this.window.readUpTo < this.deliveries.lastId || !this.#cap.waited(PULSE_MS, this.deliveries.lastId)) return;
    this.#warnOfHolding(`, so its limit (shamal.multilang.max.unsettled) is raised as it needs`);
  }

  /** What the child still held is lost. The caller settles those tuples that are on the books. */
  crashed(): void {
    this.#out.settleForgotten(this.#forgottenUntracked, "faulted");
  }

  /** The run is over. Untracked tuples without a verdict are lost, unless the child is one that never gives any. */
  close(wasBusy: boolean): void {
    if (this.holding === 0) return;
    this.#warnOfHolding("");
    if (!wasBusy && !this.#cap.everSettled) return;
    this.crashed();
    for (const tuple of this.deliveries.from(0)) if (!tuple.root && !tuple.isTick) this.#out.settle(tuple, "faulted");
  }

  #write(tuple: EngineTuple): boolean {
    try {
      this.#conversation.writer.tuple(this.deliveries.lastId + 1, tuple);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      this.#context.log.recurringError(error.message, () => `failed ${describeTuple(tuple)}: `);
      this.#out.settle(tuple, "faulted");
      return false;
    }
    this.deliveries.add(tuple, this.window.readUpTo);
    this.window.sent(tuple.bytes);
    return true;
  }

  #released(id: number, bytes: number | undefined): void {
    this.holding--;
    this.#cap.settled(id, bytes);
  }

  #expire(tuple: EngineTuple): void {
    if (!tuple.isTick) this.#cap.expired(tuple.bytes);
    // A tracked tuple expires only after its trees have failed.
    if (tuple.root) this.#out.settle(tuple, "faulted");
    else if (!tuple.isTick && !tuple.settled) this.#forgottenUntracked++;
  }

  #warnOfHolding(consequence: string): void {
    this.#context.log.warnOnce(
      "holds tuples",
      `the child holds ${plural(this.holding, "tuple")} that it has not acked or failed${consequence}. ` +
        "A bolt should ack or fail every tuple",
    );
  }
}
