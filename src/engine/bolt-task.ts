import type { Tuple } from "../topology/component.ts";
import { BoltCollector } from "./bolt-output.ts";
import { type Cancel, type Clock, every } from "./clock.ts";
import { DeferredAcks } from "./deferred-acks.ts";
import { ExplainedError } from "./errors.ts";
import type { Target } from "./groupings.ts";
import type { HostContext, HostedBolt, HostedBoltCode } from "./hosting.ts";
import { Inbox } from "./inbox.ts";
import { Blames } from "./insight/blames.ts";
import { Holdings } from "./insight/holdings.ts";
import { Intake } from "./insight/intake.ts";
import type { Search } from "./insight/search.ts";
import { Stopwatch } from "./insight/stopwatch.ts";
import { spanOf } from "./insight/tracer.ts";
import { instanceWith } from "./instance.ts";
import type { Verdict } from "./ledger.ts";
import { describeTuple } from "./observer.ts";
import { Queue } from "./queue.ts";
import { isPromise, Task, type TaskSetup } from "./task.ts";
import { EngineTuple, TICK_ORIGIN } from "./tuple.ts";

/** How long a bolt that holds tuples may give no verdict before it is taken for one that never will. */
export function holdingPatienceMs(tickSecs: number | null): number {
  // pystorm's batching bolts flush on every second tick, or every 2 s.
  return Math.max(3000, 3000 * (tickSecs ?? 0));
}

export class BoltTask extends Task<HostedBolt> {
  readonly inbox = new Inbox(this.id, this.settings, this.wake);
  readonly intake = new Intake(this.component.inputs);
  /** The input was finite, and all that is upstream has closed. */
  isExhausted = false;
  protected readonly wantsRestart = true;
  readonly #code: HostedBoltCode;
  readonly #autoAck: boolean;
  readonly #tickSecs = this.settings["topology.tick.tuple.freq.secs"];
  /** For `prepare` and `cleanup`, whose emits have no input to be anchored to. */
  readonly #unanchoredOut = new BoltCollector(this);
  #sharedOut = new BoltCollector(this);
  /** Async calls in the order of their inputs, when order is kept. */
  readonly #orderedCalls = new Queue<BoltCollector>();
  readonly #holdings = new Holdings();
  readonly #blames = new Blames(this.id, this.clock);
  /** A shell bolt's steps only hand tuples over: its child's time is what counts. */
  readonly #stopwatch: Stopwatch | undefined;
  #calls = 0;
  #accepting = true;
  #tickDue = false;
  #cancelTicks: Cancel | undefined;
  #cyclesCut = false;
  #faultedTicks = 0;
  #deferred: DeferredAcks | undefined;

  constructor(setup: TaskSetup, code: HostedBoltCode) {
    super(setup);
    this.#code = code;
    this.#autoAck = code.acking === "auto";
    this.#stopwatch = this.component.shell ? undefined : new Stopwatch(this.meter, this.clock, code.concurrency);
  }

  /** Tuples that it has taken and given no verdict. */
  get unsettled(): number {
    return this.counters.executed - this.counters.acked - this.counters.failed;
  }

  get idle(): boolean {
    if (this.state === "stopped") return true;
    if (this.inbox.size > 0 || this.#calls > 0) return false;
    return this.state !== "running" || (!this.#tickDue && (this.instance?.caughtUp?.(this.isExhausted) ?? true));
  }

  override get awaiting(): boolean {
    return this.#calls > 0;
  }

  get backlog(): number {
    return this.inbox.size;
  }

  get lingerMs(): number {
    return this.unsettled > 0 ? holdingPatienceMs(this.#tickSecs) : 0;
  }

  startTicks(timeline: Clock): void {
    if (this.#tickSecs === null) return;
    this.#cancelTicks = every(timeline, this.#tickSecs * 1000, () => {
      this.#tickDue = true;
      this.wake();
    });
  }

  cutOff(): void {
    this.#cancelTicks?.();
    this.#cyclesCut = true;
  }

  *losses() {
    yield [this.counters.lost, "untracked tuple", "lost to a crash or an error, or never settled"] as const;
    yield [this.#faultedTicks, "tick", "failed by an error"] as const;
    yield [this.inbox.size + this.#calls, "tuple", "still unprocessed when the run ended"] as const;
  }

  accept(accepting: boolean): void {
    if (accepting && !this.#accepting) this.wake();
    this.#accepting = accepting;
  }

  deliver({ receiver, closesCycle }: Target, tuple: EngineTuple): void {
    if (closesCycle && (receiver.overflowing || this.#cyclesCut)) this.#refuseOnCycle(tuple, receiver.taskId);
    else receiver.push(tuple);
  }

  settle(tuple: EngineTuple, verdict: Verdict): void {
    if (tuple.settled) return;
    if (this.#deferred !== undefined && verdict === "acked" && !tuple.isTick) this.#deferred.add(tuple);
    else this.#conclude(tuple, verdict);
  }

  deferAcks(): DeferredAcks {
    this.#deferred ??= new DeferredAcks((tuple, verdict) => this.#conclude(tuple, verdict));
    return this.#deferred;
  }

  #conclude(tuple: EngineTuple, verdict: Verdict, thrown?: { readonly error: unknown }): void {
    tuple.settle(verdict, verdict === "acked" || !tuple.root ? undefined : this.#blames.of(tuple, verdict, thrown));
    if (tuple.isTick) {
      if (verdict === "faulted") this.#faultedTicks++;
      return;
    }
    if (tuple === this.latency.sample) this.meter.latency.observe(this.latency.end(this.clock.now()));
    if (tuple.context !== undefined) this.tracer?.end(spanOf(tuple), verdict);
    this.count(1, verdict, tuple.root !== undefined);
    this.observer?.settled?.(tuple, verdict);
  }

  count(tuples: number, verdict: Verdict, tracked: boolean): void {
    if (verdict === "acked") this.counters.acked += tuples;
    else this.counters.failed += tuples;
    if (verdict === "faulted" && !tracked) this.counters.lost += tuples;
  }

  step(quantum: number): number {
    if (this.#tickDue && this.state === "running" && this.#calls < this.#code.concurrency) {
      this.#tickDue = false;
      this.#execute(new EngineTuple(TICK_ORIGIN, [this.#tickSecs], 0));
    }
    if (this.#mayTake()) this.latency.offer(this.inbox.first, this.clock.now());
    let taken = 0;
    this.#holdings.trim();
    for (; taken < quantum && this.#mayTake(); taken++) this.#take(this.inbox.shift());
    if (taken > 0) this.inbox.consumed(taken, this.scheduler.now());
    if (this.#mayTake()) this.wake();
    return taken;
  }

  timed(done: number, ms: number): void {
    this.#stopwatch?.stepped(done, ms);
  }

  override pulse(ms: number): void {
    super.pulse(ms);
    if (this.#calls > 0) this.#stopwatch?.update();
    const isStuck = this.inbox.isFull || (this.inbox.size > 0 && !this.#mayTake());
    if (isStuck && this.blockedBy === 0) this.meter.behindMs += ms;
    this.#holdings.trim();
  }

  /** Shows a search every tuple that this task keeps from its verdict. */
  submitTo<Key>(search: Search<Key>): void {
    const [held, queued] = [search.visitor(this.id, "held"), search.visitor(this.id, "queued")];
    const unbegun = new Set(this.state === "running" ? this.instance?.unbegun?.() : []);
    this.#holdings.forEach((tuple) => void (unbegun.has(tuple) ? queued : held)(tuple));
    this.#deferred?.forEach(search.visitor(this.id, "unsaved"));
    this.inbox.forEach(queued);
  }

  protected override erred(message: string): void {
    this.#blames.logged(message);
    super.erred(message);
  }

  flush(): void {
    if (this.state === "running") this.instance?.flush?.();
  }

  protected create(context: HostContext): HostedBolt {
    this.#accepting = true;
    this.#deferred = undefined;
    context.signal.addEventListener("abort", () => this.#deferred?.abandon());
    return instanceWith("execute", this.#code.create(context));
  }

  protected async open(bolt: HostedBolt): Promise<void> {
    await bolt.prepare?.(this.#unanchoredOut);
    this.proven = true;
  }

  protected close(bolt: HostedBolt): void | Promise<void> {
    return bolt.cleanup?.(this.#unanchoredOut);
  }

  #mayTake(): boolean {
    const open = this.#accepting && this.blockedBy === 0 && this.#calls < this.#code.concurrency;
    return open && this.inbox.size > 0 && this.state === "running";
  }

  #take(tuple: EngineTuple): void {
    this.counters.executed++;
    this.intake.count(tuple.origin);
    if (tuple.context !== undefined) spanOf(tuple).takenMs = this.tracer?.now();
    this.observer?.taken?.(tuple);
    this.#execute(tuple);
    if (!tuple.settled && tuple.root !== undefined) this.#holdings.add(tuple);
  }

  #execute(tuple: EngineTuple): void {
    const bolt = this.instance as HostedBolt;
    const out = this.#sharedOut;
    if (this.#autoAck) out.anchor = tuple;
    if (this.#orderedCalls.size > 0) out.hold();
    let result: unknown;
    try {
      result = tuple.isTick && bolt.tick ? bolt.tick(out) : bolt.execute(tuple as Tuple, out);
    } catch (error) {
      this.#fault(tuple, error);
    }
    if (isPromise(result) || out.held !== undefined) this.#finishLater(tuple, out, result);
    else if (this.#autoAck) this.settle(tuple, "acked");
  }

  #finishLater(tuple: EngineTuple, out: BoltCollector, result: unknown): void {
    this.#sharedOut = new BoltCollector(this);
    this.#calls++;
    if (!tuple.isTick) this.#stopwatch?.began(out);
    if (this.#code.ordered) this.#orderedCalls.push(out);
    Promise.resolve(result).then(
      () => this.#finishCall(tuple, out),
      (error) => {
        this.#fault(tuple, error);
        this.#finishCall(tuple, out);
      },
    );
  }

  #finishCall(tuple: EngineTuple, out: BoltCollector): void {
    if (this.#autoAck) this.settle(tuple, "acked");
    out.finished = true;
    if (out.timing !== undefined) this.#stopwatch?.ended(out.timing);
    if (!this.#code.ordered) this.#calls--;
    while (this.#orderedCalls.peek()?.finished) {
      this.#orderedCalls.shift();
      this.#calls--;
      this.#orderedCalls.peek()?.release();
    }
    this.wake();
  }

  #fault(tuple: EngineTuple, error: unknown): void {
    this.log.recurringError(error, () => `failed ${describeTuple(tuple)}: `);
    if (!tuple.settled) this.#conclude(tuple, "faulted", { error });
  }

  #refuseOnCycle(tuple: EngineTuple, taskId: number): void {
    const reason = this.#cyclesCut
      ? "the run is stopping, and the cycle has not come to rest"
      : "its queue is past shamal.cycle.max.queued. Emit less into the cycle, or raise that setting";
    this.log.recurringError(new ExplainedError(`cycle overflow: failed a tuple for task ${taskId}: ${reason}`));
    tuple.settle("faulted", this.#blames.of(tuple, "faulted"));
    if (tuple.context !== undefined) this.tracer?.end(spanOf(tuple), "faulted");
    if (tuple.root === undefined) this.counters.lost++;
  }
}
