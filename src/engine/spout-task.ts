import type { Values } from "../values/value.ts";
import type { Cancel } from "./clock.ts";
import type { HostContext, HostedSpout, HostedSpoutCode } from "./hosting.ts";
import { describeMessageId, Failures } from "./insight/failures.ts";
import type { Blame, Span } from "./insight/findings.ts";
import { instanceWith } from "./instance.ts";
import { Ledger, type Tree } from "./ledger.ts";
import type { Outlet } from "./outlet.ts";
import { SpoutCollector } from "./spout-output.ts";
import { isPromise, Task, type TaskSetup } from "./task.ts";
import { EngineTuple } from "./tuple.ts";
import { messageKey, Unreplayed } from "./unreplayed.ts";

/** Stands in for an unset `topology.max.spout.pending`, so that a bolt that never acks cannot fill memory. */
const DEFAULT_MAX_PENDING = 100_000;
const MAX_CREDIT = 1024;
/** The pause between calls of an idle `next` is this share of the time that it has been idle. */
const IDLE_PAUSE_SHARE = 0.01;
/** An async `next` may be waiting for data that never comes, so a drain gives it only this long. */
const NEXT_LINGER_MS = 1000;
/** This many restarts with no emit since mean that the spout is broken, and its input unread. */
const CRASH_LOOP = 2;

export class SpoutTask extends Task<HostedSpout> {
  readonly ledger = new Ledger(this.wake);
  readonly failures = new Failures();
  finished = false;
  timedOut = 0;
  readonly #code: HostedSpoutCode;
  readonly #tracking = this.settings["topology.acker.executors"] !== 0;
  readonly #maxPending = this.settings["topology.max.spout.pending"] || DEFAULT_MAX_PENDING;
  readonly #unreplayed = new Unreplayed();
  readonly #tracesPerSec = this.tracer ? this.settings["shamal.trace.per.sec"] : 0;
  /** An emit is sampled when there is a whole one. It is counted up by the pulse, so an emit need not read the clock. */
  #traceCredit = this.#tracesPerSec > 0 ? Math.max(1, this.#tracesPerSec) : 0;
  #out = new SpoutCollector(this);
  #wanted: "held" | "active" | "retired" = "held";
  #active = false;
  #switching = false;
  #awaitingNext = false;
  #awaitedVerdicts = 0;
  #deaf = false;
  #restartsAtLastEmit = 0;
  #cancelPause: Cancel | undefined;
  #idleSinceMs: number | undefined;

  constructor(setup: TaskSetup, code: HostedSpoutCode) {
    super(setup);
    this.#code = code;
  }

  get credit(): number {
    if (this.blockedBy > 0) return 0;
    let credit = Math.min(this.#maxPending - this.ledger.pending, MAX_CREDIT);
    for (const receiver of this.downstream) credit = Math.min(credit, Math.max(1, receiver.room));
    return Math.max(0, credit);
  }

  /** Running, and through its activation. */
  get serving(): boolean {
    return this.state === "running" && this.#active && !this.#switching;
  }

  get idle(): boolean {
    if (this.ledger.verdicts.size > 0) return false;
    if (this.state !== "running" || this.#deaf) return true;
    const switched = !this.#switching && this.#active === (this.#wanted === "active");
    // One that is still starting up has emitted nothing, and is not worth waiting for.
    if (!this.proven) return true;
    return switched && this.#awaitedVerdicts === 0 && (this.instance?.caughtUp?.() ?? true);
  }

  get backlog(): number {
    return this.ledger.pending;
  }

  get lingerMs(): number {
    if (this.state !== "running" || this.#deaf) return 0;
    return this.#awaitingNext || this.instance?.isFetching?.() ? NEXT_LINGER_MS : 0;
  }

  protected get wantsRestart(): boolean {
    return !this.finished && this.#wanted !== "retired";
  }

  activate(active: boolean): void {
    const wanted = active ? "active" : "held";
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    this.#endPause();
    this.wake();
  }

  /** Deactivates it for good: after this, a crash brings no restart. */
  retire(): void {
    this.#wanted = "retired";
    this.#endPause();
    this.wake();
  }

  finish(): void {
    this.finished = true;
  }

  cutOff(): void {
    this.#deaf = true;
  }

  *losses() {
    yield [this.ledger.pending, "tracked tuple", "had no verdict when the run ended"] as const;
    yield [
      this.#unreplayed.count,
      "tracked tuple",
      "failed by an error, crash or timeout, with no replay acked",
    ] as const;
    yield [this.counters.lost, "untracked tuple", "could not be emitted"] as const;
    const crashes = this.counters.restarts - this.#restartsAtLastEmit;
    if (crashes >= CRASH_LOOP && !this.finished) yield [crashes, "restart", "in a row brought no tuple"] as const;
  }

  emit(outlet: Outlet, emitted: readonly unknown[], directTask: number | undefined, id: unknown): readonly number[] {
    const values = outlet.admit(emitted);
    const bytes = outlet.admittedBytes;
    const { targets, taskIds } = outlet.choose(values, directTask);
    const tree = id === undefined || id === null ? undefined : this.#openTree(id);
    const span = this.#traceCredit >= 1 ? this.#sample(outlet, values, tree) : undefined;
    for (const { receiver } of targets) {
      const tuple = new EngineTuple(outlet.origin, values, bytes);
      if (span !== undefined) tuple.context = this.tracer?.branch(span, tuple, receiver.taskId);
      if (tree && this.#tracking) tuple.plant(tree, this.random);
      receiver.push(tuple);
    }
    if (tree && (targets.length === 0 || !this.#tracking)) tree.settle("acked");
    outlet.count(targets.length);
    this.counters.emitted++;
    this.#restartsAtLastEmit = this.counters.restarts;
    this.#idleSinceMs = undefined;
    this.#endPause();
    this.observer?.emitted?.(outlet.origin, values, taskIds, tree && messageKey(id));
    return taskIds;
  }

  refuse(id: unknown): void {
    if (id === undefined || id === null) this.counters.lost++;
    else this.#openTree(id).settle("faulted", { task: this.id, role: "faulted" });
  }

  excuse(id: unknown): void {
    this.#unreplayed.acked(id);
  }

  override pulse(ms: number): void {
    super.pulse(ms);
    const rate = this.#tracesPerSec;
    this.#traceCredit = Math.min(this.#traceCredit + (rate * ms) / 1000, Math.max(1, rate));
  }

  /** Returns the way to say who is to blame for it, which for a timeout takes other workers' answers. */
  noteFailure(tree: Tree): (blames: readonly Blame[]) => void {
    const failure = {
      ...{ spoutTask: this.id, messageId: this.#nameOf(tree), trace: tree.span?.trace },
      ...{ timeMs: this.clock.dateMs?.() ?? this.clock.now(), ageMs: this.ledger.ageOf(tree, this.scheduler.now()) },
      isTimeout: tree.blame === undefined,
    };
    return (blames) => this.failures.add({ ...failure, blames });
  }

  step(quantum: number): number {
    const { generation } = this;
    try {
      const heard = this.#deliverVerdicts(quantum);
      if (this.state !== "running" || this.#switching) return heard;
      if (this.#active === (this.#wanted === "active")) return Math.max(heard, this.#pull(quantum));
      this.#switch();
      return heard;
    } catch (error) {
      this.crash(generation, error);
      this.wake();
      return 0;
    }
  }

  flush(): void {
    if (this.state === "running") this.instance?.flush?.();
  }

  protected create(context: HostContext): HostedSpout {
    this.#active = this.#switching = this.#awaitingNext = false;
    this.#awaitedVerdicts = 0;
    this.#out = new SpoutCollector(this);
    return instanceWith("next", this.#code.create(context));
  }

  protected open(spout: HostedSpout): void | Promise<void> {
    return spout.open?.(this.#out);
  }

  protected close(spout: HostedSpout): void | Promise<void> {
    this.#endPause();
    return spout.close?.();
  }

  #openTree(id: unknown): Tree {
    const tree = this.ledger.open(id, this.generation, this.scheduler.now());
    this.latency.offer(tree, this.scheduler.now());
    return tree;
  }

  #nameOf({ messageId, generation }: Tree): string {
    const spout = generation === this.generation ? this.instance : undefined;
    return describeMessageId(spout?.nameOf?.(messageId) ?? messageId);
  }

  #sample({ origin }: Outlet, values: Values, tree: Tree | undefined): Span | undefined {
    this.#traceCredit--;
    const span = this.tracer?.begin(this.id, origin.stream, values, tree && this.#nameOf(tree));
    if (tree) tree.span = span;
    else if (span) this.tracer?.end(span, undefined);
    return span;
  }

  #deliverVerdicts(quantum: number): number {
    const { verdicts } = this.ledger;
    // Verdicts on what `open` emitted wait until it is over.
    if (this.state === "starting" && verdicts.peek()?.generation === this.generation) return 0;
    const count = Math.min(quantum, verdicts.size);
    if (count < verdicts.size) this.wake();
    for (let left = count; left > 0; left--) this.#deliver(verdicts.shift() as Tree);
    return count;
  }

  #deliver(tree: Tree): void {
    const { messageId, verdict = "acked", generation } = tree;
    const now = this.scheduler.now();
    const ageMs = this.ledger.ageOf(tree, now);
    if (tree === this.latency.sample) this.latency.end(now);
    if (tree.span !== undefined) this.tracer?.end(tree.span, verdict);
    const spout = generation === this.generation && !this.#deaf ? this.instance : undefined;
    this.observer?.resolved?.(messageKey(messageId), verdict, ageMs, verdict !== "acked" && !tree.blame);
    let result: unknown;
    if (verdict === "acked") {
      this.counters.acked++;
      this.meter.latency.observe(ageMs);
      this.#unreplayed.acked(messageId);
      result = spout?.ack?.(messageId, this.#out);
    } else {
      this.counters.failed++;
      if (tree.blame) this.noteFailure(tree)([tree.blame]);
      else this.timedOut++;
      if (verdict === "faulted" || !spout) this.#unreplayed.faulted(messageId);
      this.#endPause();
      result = spout?.fail?.(messageId, this.#out);
    }
    if (!isPromise(result)) return;
    this.#awaitedVerdicts++;
    this.#await(result, () => this.#awaitedVerdicts--);
  }

  #switch(): void {
    const spout = this.instance as HostedSpout;
    this.#active = !this.#active;
    this.#switching = true;
    this.#await(Promise.resolve(this.#active ? spout.activate?.(this.#out) : spout.deactivate?.(this.#out)), () => {
      this.#switching = false;
      this.proven = true;
    });
  }

  #mayPull(): boolean {
    const free = this.#active && !this.finished && !this.#awaitingNext && this.#cancelPause === undefined;
    return free && this.blockedBy === 0 && this.ledger.pending + this.#awaitedVerdicts < this.#maxPending;
  }

  #pull(quantum: number): number {
    const spout = this.instance as HostedSpout;
    let calls = 0;
    for (; calls < quantum && this.#mayPull(); calls++) {
      const before = this.counters.emitted;
      const result = spout.next(this.#out);
      if (isPromise(result)) this.#awaitNext(result, before);
      else if (this.counters.emitted === before) this.#pause();
    }
    if (calls === quantum) this.wake();
    return calls;
  }

  #awaitNext(result: Promise<unknown>, emittedBefore: number): void {
    this.#awaitingNext = true;
    this.#await(result, () => {
      this.#awaitingNext = false;
      if (this.counters.emitted === emittedBefore) this.#pause();
    });
  }

  #await(result: Promise<unknown>, then: () => void): void {
    const { generation } = this;
    const resolved = () => {
      if (generation !== this.generation) return;
      then();
      this.wake();
    };
    result.then(resolved, (error) => this.crash(generation, error));
  }

  #pause(): void {
    if (this.#wanted !== "active" || this.finished) return;
    const now = this.scheduler.now();
    this.#idleSinceMs ??= now;
    const grownMs = Math.min((now - this.#idleSinceMs) * IDLE_PAUSE_SHARE, this.settings["shamal.spout.idle.max.ms"]);
    const pauseMs = Math.max(Math.floor(grownMs), this.settings["topology.sleep.spout.wait.strategy.time.ms"]);
    this.#cancelPause = this.clock.after(pauseMs, this.#endPause);
  }

  readonly #endPause = (): void => {
    if (this.#cancelPause === undefined) return;
    this.#cancelPause();
    this.#cancelPause = undefined;
    this.wake();
  };
}
