import type { Anchors, HostContext, HostedBolt } from "../engine/hosting.ts";
import type { Verdict } from "../engine/ledger.ts";
import { describeTuple } from "../engine/observer.ts";
import type { EngineTuple } from "../engine/tuple.ts";
import type { AnyTuple } from "../topology/component.ts";
import { handleBoltCrash, type InHand } from "./bolt-crash.ts";
import { BoltFeed, type ShellBoltOutput } from "./bolt-feed.ts";
import type { ChildEnd } from "./child-error.ts";
import { Coalescer } from "./coalescer.ts";
import { Conversation, type ConversationOptions, type Role } from "./conversation.ts";
import type { Trouble } from "./diagnosis.ts";
import { Emits, type EmitTarget } from "./emits.ts";
import type { Message } from "./frames.ts";
import { showField } from "./mistakes.ts";
import { Quarantine } from "./quarantine.ts";
import { ChildState } from "./state/child-state.ts";
import type { TaskState } from "./state/task-state.ts";
import type { Suspects } from "./suspects.ts";

const MAX_LAST_FAILURES = 10_000;

const OWES_HEARTBEAT: Trouble = {
  cause: "answer a heartbeat",
  fix: 'check what blocks it, and that it answers each tuple on the stream __heartbeat with {"command": "sync"}',
};

/** Puts a child process behind the engine's bolt interface. */
export class ShellBolt implements HostedBolt, Role, EmitTarget {
  readonly role = "bolt";
  readonly offers: readonly string[];
  readonly #context: HostContext;
  readonly #state: ChildState | undefined;
  readonly #suspects: Suspects;
  readonly #conversation: Conversation;
  readonly #emits: Emits;
  /** A child that waits for replies must be read at once, so its emits gather here instead of in its pipe. */
  readonly #gathered: Coalescer;
  #out!: ShellBoltOutput;
  #feed!: BoltFeed;
  #onStarted: (() => void) | undefined;
  #quarantine!: Quarantine;
  /** When the child last sent a `sync` that answered nothing, as one that is busy does to stay alive. */
  #keptAliveMs = Number.NEGATIVE_INFINITY;
  #emitCount = 0;
  #hasEnded = false;
  /** Failed since the child's last `error`. If it now exits, they are what it had in hand. */
  #lastFailures: EngineTuple[] = [];

  constructor(context: HostContext, options: ConversationOptions, suspects: Suspects, state?: TaskState) {
    this.#context = context;
    this.#suspects = suspects;
    this.#conversation = new Conversation(options, this);
    this.#emits = new Emits(this.#conversation, this);
    this.#gathered = new Coalescer(context.clock, { close: () => this.#out.hold(), open: () => this.#out.release() });
    this.offers = state ? ["state"] : [];
    const hooks = { isBusy: () => this.backlog > 0, regulate: () => this.#stateMoved() };
    this.#state = state && new ChildState(state, this.#conversation, context, hooks);
  }

  /** Resolves at the first answered heartbeat, which follows the child's own initialization. */
  async prepare(out: ShellBoltOutput): Promise<void> {
    this.#out = out;
    this.#feed = new BoltFeed(this.#conversation, this.#context, out);
    this.#quarantine = new Quarantine(this.#feed, this.#suspects, out);
    if (this.#state) await this.#state.open(out);
    if (this.#hasEnded) return;
    return new Promise((resolve) => {
      this.#onStarted = resolve;
      this.#conversation.start();
    });
  }

  execute(given: AnyTuple): void {
    const tuple = given as EngineTuple;
    if (tuple.isTick) {
      this.#feed.sendTick(tuple);
      return;
    }
    this.#conversation.awaitsFlush = this.#conversation.batched;
    if (this.#state?.admit(tuple) !== false) this.#quarantine.admit(tuple);
    if (!this.#hasRoom) this.#regulate();
  }

  flush(): void {
    this.#state?.moved();
    this.#feed.flushing();
    this.#conversation.flush();
  }

  /** The first that the child has not shown to have read may be the one that it is on. */
  unbegun(): Iterable<EngineTuple> {
    return this.#feed.deliveries.from(this.#feed.window.readUpTo + 2);
  }

  preface(): string | undefined {
    return this.#state?.link?.takeAhead();
  }

  /** It replaces another child, which may have changed the state that this one read as it started. */
  takeOver(): void {
    this.#state?.link?.forget();
  }

  caughtUp(): boolean {
    this.#feed.probe();
    this.#conversation.flush();
    const keepsAlive = this.#feed.holding > 0 && this.#context.clock.now() - this.#keptAliveMs < this.#feed.patienceMs;
    const isDone = this.#feed.window.caughtUp && this.#quarantine.trial === undefined && !keepsAlive;
    return isDone && (this.#state?.caughtUp() ?? true);
  }

  /** A child that holds tuples may be working on them still, so it gets as long to leave as they would get to finish. */
  async cleanup(): Promise<void> {
    const { signal, settings } = this.#context;
    const [crashed, emitsBefore] = [signal.aborted, this.#emitCount];
    this.#hasEnded = true;
    const holds = !crashed && this.#feed.holding > 0;
    const left = await this.#conversation.close(holds ? settings["topology.message.timeout.secs"] : 0);
    this.#gathered.open();
    if (!crashed) this.#feed.close(!left || this.#emitCount > emitsBefore);
    for (const tuple of this.#state?.takeUnfinished() ?? []) this.#out.settle(tuple, "faulted");
    await this.#state?.close();
  }

  /** Ends the child, and returns the tuples that it leaves without a verdict, oldest first. */
  async retire(): Promise<EngineTuple[]> {
    this.#hasEnded = true;
    await this.#conversation.close();
    await this.#state?.close();
    this.#gathered.open();
    const { trial } = this.#quarantine;
    const tuples = new Set([...this.#feed.deliveries.from(0), ...(trial ? [trial.tuple] : [])]);
    return [...tuples, ...(this.#state?.takeUnfinished() ?? [])].filter((tuple) => !tuple.settled && !tuple.isTick);
  }

  get backlog(): number {
    return this.#feed.window.unread;
  }

  greeted(): void {
    this.#state?.greeted();
    this.#feed.heartbeat();
  }

  command(message: Message): boolean {
    const { command } = message;
    if (command === "emit") this.#emits.plain(message, message.anchors);
    else if (command === "ack") this.#verdict(message.id, "acked");
    else if (command === "fail")
      this.#verdict(message.id, this.#conversation.lastError === undefined ? "failed" : "faulted");
    else if (command === "task_ids") this.#emits.recall(message);
    else return this.#state?.link?.command(message) ?? false;
    return true;
  }

  shortItem(item: number | readonly unknown[]): void {
    if (typeof item === "number") this.#verdict(item, "acked");
    else this.#emits.short(item);
  }

  progressed(id: number): void {
    this.#feed.window.done(id);
  }

  synced(afterError: boolean): void {
    if (afterError) {
      this.#feed.window.heartbeatDoubted();
      return;
    }
    if (this.#feed.window.unansweredHeartbeats === 0) {
      this.#keptAliveMs = this.#context.clock.now();
      return;
    }
    this.#feed.heartbeatAnswered();
    this.#carriedOn();
    this.#conversation.watchdog.started = true;
    this.#onStarted?.();
    this.#onStarted = undefined;
  }

  listened(): void {
    this.#feed.heard();
    this.#gathered.update(this.#conversation.asking ? this.backlog : 0);
    this.#state?.moved();
    this.#regulate();
    if (this.#out.overloaded) this.#conversation.pauseUntil(this.#out.ready());
  }

  pulse(): void {
    this.#suspects.forgetOld(this.#context.clock.now());
    this.#feed.pulse();
    this.#regulate();
  }

  owed(): Trouble | undefined {
    return this.#feed.window.awaitsHeartbeat ? OWES_HEARTBEAT : undefined;
  }

  lost(end: ChildEnd): void {
    this.#gathered.open();
    this.#hasEnded = true;
    if (!this.#state) return void this.#crash(end);
    // The changes that the child has sent are saved first, or their inputs would be replayed, or lost if not tracked.
    this.#out.accept(false);
    const crash = () => this.#crash(end);
    this.#state.close().then(crash, crash);
  }

  #crash(end: ChildEnd): void {
    const inHand = this.#inHand();
    // One that never left the host has done nothing, but the engine has no way to take it back.
    const { trial } = this.#quarantine;
    if (trial && !trial.sent) this.#out.settle(trial.tuple, "faulted");
    this.#feed.crashed();
    handleBoltCrash(end, inHand, this.#suspects, this.#context, this.#out);
  }

  send(values: readonly unknown[], stream: string | undefined, task: number | undefined, anchors: unknown) {
    this.#emitCount++;
    return this.#out.send(values, stream, task, this.#anchorsOf(anchors));
  }

  refuse(anchors: unknown): string {
    const named = [anchors].flat().flatMap((id) => this.#feed.deliveries.find(idNumber(id)) ?? []);
    const inputs = named.length > 0 ? named : [this.#current() ?? []].flat();
    for (const input of inputs) this.#out.settle(input, "faulted");
    if (inputs.length === 0) this.#out.dropEmit();
    return inputs[0] ? `Its input ${describeTuple(inputs[0])} has failed` : "The emit was dropped";
  }

  #anchorsOf(ids: unknown): Anchors {
    if (ids === undefined || ids === null) return undefined;
    if (!Array.isArray(ids)) return this.#anchor(ids);
    return ids.length === 1 ? this.#anchor(ids[0]) : ids.flatMap((id) => this.#anchor(id) ?? []);
  }

  #anchor(given: unknown): EngineTuple | undefined {
    const id = this.#readId(given);
    const tuple = this.#feed.deliveries.find(id);
    if (tuple) this.#feed.window.read(id);
    else this.#misuse("anchored an emit to", given, "That emit is not tracked; emit before you ack");
    return tuple;
  }

  #verdict(given: unknown, verdict: Verdict): void {
    const id = this.#readId(given);
    const tuple = this.#feed.release(id);
    if (tuple === undefined) {
      this.#verdictWithoutTuple(id, given, verdict);
    } else if (verdict === "acked") {
      this.#carriedOn();
      this.#suspects.acquit(tuple);
      if (!this.#state?.holdsAck(tuple)) this.#out.settle(tuple, verdict);
    } else if (!this.#quarantine.holdsBack(tuple, verdict)) {
      const blamed = verdict === "faulted" && !tuple.isTick && this.#lastFailures.length < MAX_LAST_FAILURES;
      if (blamed) this.#lastFailures.push(tuple);
      this.#out.settle(tuple, verdict);
    }
  }

  #verdictWithoutTuple(id: number, given: unknown, verdict: Verdict): void {
    const action = verdict === "acked" ? "acked" : "failed";
    if (this.#feed.isHeartbeat(id)) {
      this.#conversation.mistakes.tolerate(() => `${action} a heartbeat, which takes a sync`);
      if (this.#feed.isUnansweredHeartbeat(id)) this.synced(false);
    } else if (this.#feed.deliveries.absence(id) === "expired") {
      this.#feed.releaseExpired(id, verdict);
    } else {
      this.#misuse(action, given, "The first verdict stands");
    }
  }

  #misuse(action: string, given: unknown, consequence: string): void {
    const id = idNumber(given);
    const { mistakes } = this.#conversation;
    if (this.#feed.isHeartbeat(id)) {
      mistakes.tolerate(() => `${action} a heartbeat`);
      return;
    }
    const absence = this.#feed.deliveries.absence(id);
    if (absence === "expired") return;
    const what =
      absence === "settled" ? `it had already acked or failed. ${consequence}` : "it was never sent. This is ignored";
    mistakes.warn(`${action} ${absence}`, `${action} the tuple id ${showField(given)}, which ${what}`);
  }

  #readId(given: unknown): number {
    if (typeof given === "number" && !this.#conversation.batched) {
      this.#conversation.mistakes.tolerate(
        () => `sent the tuple id ${given} as a number, not as the string it was given`,
      );
    }
    return idNumber(given);
  }

  #carriedOn(): void {
    if (this.#conversation.lastError === undefined) return;
    this.#conversation.lastError = undefined;
    this.#lastFailures = [];
  }

  /** Moves a trial on, and tells the engine whether there is room for more input. */
  #regulate(): void {
    this.#quarantine.advance(this.#context.clock.now());
    while (this.#quarantine.hasRoom) {
      const tuple = this.#state?.next();
      if (tuple === undefined) break;
      this.#quarantine.admit(tuple);
    }
    this.#out.accept(this.#hasRoom);
  }

  get #hasRoom(): boolean {
    return this.#quarantine.hasRoom && (this.#state?.hasRoom ?? true);
  }

  #stateMoved(): void {
    if (this.#hasEnded) return;
    this.#regulate();
    this.#feed.flushing();
    this.#conversation.flush();
  }

  /** The tuple that a child which works in order is on: the last that it showed it has read, or else the next. */
  #current(): EngineTuple | undefined {
    for (const tuple of this.#feed.deliveries.from(this.#feed.window.firstUndone)) return tuple;
    return undefined;
  }

  #inHand(): InHand {
    const trial = this.#quarantine.trial?.sent && this.#quarantine.trial.isSolo ? this.#quarantine.trial : undefined;
    const unsettled = [...this.#feed.deliveries.from(0)].filter((tuple) => !tuple.isTick);
    const tuples = [...this.#lastFailures, ...(trial?.heldVerdict ? [trial.tuple] : []), ...unsettled];
    if (trial && tuples.includes(trial.tuple) && !this.#feed.window.caughtUp) {
      return { tuples, current: trial.tuple, alone: tuples.length === 1 || !this.#current()?.isTick };
    }
    const working = this.#current();
    const current = this.#lastFailures.at(-1) ?? (working?.isTick ? undefined : working) ?? tuples[0];
    const unsure = this.#conversation.batched && this.#lastFailures.length === 0;
    return { tuples, current, alone: tuples.length === 1, unsure };
  }
}

/** NaN for anything that cannot be an id of ours. */
function idNumber(id: unknown): number {
  const number = typeof id === "number" ? id : typeof id === "string" ? +id : Number.NaN;
  return Number.isInteger(number) ? number : Number.NaN;
}
