import { ExplainedError, plural } from "../engine/errors.ts";
import type { HostContext, HostedSpout, HostSpoutOutput } from "../engine/hosting.ts";
import { Pace } from "../engine/pace.ts";
import type { Settings } from "../topology/settings.ts";
import { admit, sourceOf } from "../values/admit.ts";
import type { Exact, Values } from "../values/value.ts";
import { type ChildEnd, childError } from "./child-error.ts";
import { Conversation, type ConversationOptions, type Role } from "./conversation.ts";
import type { Trouble } from "./diagnosis.ts";
import { Emits, type EmitTarget } from "./emits.ts";
import { type Message, ProtocolError } from "./frames.ts";
import { queuesCommands } from "./known-clients.ts";
import { type Command, SpoutTurns } from "./spout-turns.ts";
import { PULSE_MS } from "./watchdog.ts";

const MAX_PIPELINED_NEXTS = 32;
/** Pipelining falls back to one `next` after a slower run, or a stop would wait behind them all. */
const QUICK_RUN_MS = 50;
const MAX_VERDICTS_PER_TURN = 1024;
const MAX_UNHEARD_VERDICTS = 1_000_000;
/** How long a spout may go on emitting in one `next` once it has been told to stop. */
const STOP_PATIENCE_MS = 3000;
const RETURN_FROM_NEXT = "emit what is ready and return, instead of looping in nextTuple: it is called again";
const NEXT = { command: "next", id: "" };
const NO_ACTIVATION =
  "set shamal.multilang.spout.activation to false for a spout that predates activate and deactivate";

/** The part of the engine that a spout's child needs. */
export type ShellSpoutOutput = Omit<HostSpoutOutput, "emit" | "excuse">;

/** Puts a child process behind the engine's spout interface. */
export class ShellSpout implements HostedSpout, Role, EmitTarget {
  readonly role = "spout";
  readonly #context: HostContext;
  readonly #conversation: Conversation;
  readonly #emits: Emits;
  readonly #turns: SpoutTurns;
  readonly #sequential: boolean;
  #out!: ShellSpoutOutput;
  #onGreeted: (() => void) | undefined;
  /** Verdicts for the next batched turn. */
  #acks: Exact[] = [];
  #fails: Exact[] = [];
  /** A turn is silent while the child takes its verdicts, so a slow `ack` gets few in each. */
  readonly #verdictPace = new Pace(MAX_VERDICTS_PER_TURN);
  #unheardVerdicts = 0;
  #stopped: { readonly atMs: number; readonly emitted: number; readonly during: Command | undefined } | undefined;
  #emitted = 0;
  #nexts = 1;
  #emitsPerNext = 1;
  #activating = false;
  #activationWaitMs = 0;
  #started = false;
  #finished = false;

  constructor(context: HostContext, options: ConversationOptions) {
    this.#context = context;
    this.#conversation = new Conversation(options, this);
    this.#emits = new Emits(this.#conversation, this);
    this.#turns = new SpoutTurns(this.#conversation);
    this.#sequential = context.settings["shamal.multilang.spout.pipelining"] ?? queuesCommands(options.launch);
  }

  open(out: ShellSpoutOutput): Promise<void> {
    this.#out = out;
    return new Promise((resolve) => {
      this.#onGreeted = resolve;
      this.#conversation.start();
    });
  }

  /** Resolves at the child's first answer, which follows its own initialization. */
  async activate(): Promise<void> {
    this.#activating = this.#context.settings["shamal.multilang.spout.activation"];
    this.#turns.add(this.#activating ? { command: "activate", id: "" } : NEXT);
    await this.#turns.allAnswered();
    if (!this.#turns.idle && this.#activationWaitMs >= this.#probeAfterMs) await this.#turns.allAnswered();
    this.#activating = false;
    this.#started = true;
  }

  deactivate(): void {
    this.#stopped = { atMs: this.#context.clock.now(), emitted: this.#emitted, during: this.#turns.current };
    if (this.#context.settings["shamal.multilang.spout.activation"]) this.#turns.add({ command: "deactivate", id: "" });
  }

  next(): Promise<void> {
    if (!this.#conversation.batched) return this.#plainNexts();
    this.#batchedTurn(this.#out.credit);
    return this.#turns.allAnswered();
  }

  nameOf(id: unknown): unknown {
    return typeof id === "object" ? (id as Values)[0] : id;
  }

  ack(id: unknown): void {
    this.#verdict("ack", this.#acks, id);
  }

  fail(id: unknown): void {
    this.#verdict("fail", this.#fails, id);
  }

  flush(): void {
    // During a turn they wait, to go with the next one: the child would not read them any sooner.
    if (this.#hasVerdicts() && this.#turns.idle) this.#batchedTurn(0);
    this.#conversation.flush();
  }

  caughtUp(): boolean {
    return this.#turns.idle && !this.#hasVerdicts();
  }

  async close(): Promise<void> {
    await this.#conversation.close();
  }

  get backlog(): number {
    return this.#turns.unanswered;
  }

  greeted(): void {
    if (this.#sequential || this.#conversation.batched) this.#turns.depth = Number.POSITIVE_INFINITY;
    this.#onGreeted?.();
  }

  command(message: Message): boolean {
    const { command } = message;
    if (command === "emit") this.#emits.plain(message, message.id);
    else if (command === "task_ids") this.#emits.recall(message);
    else if (command === "finish") this.#finish();
    else return false;
    return true;
  }

  shortItem(item: number | readonly unknown[]): void {
    if (typeof item === "number") throw new ProtocolError(`sent an ack (${item}), but it is a spout`);
    this.#emits.short(item);
  }

  synced(afterError: boolean): void {
    const answered = this.#turns.synced();
    if (answered === undefined) {
      if (!afterError) this.#conversation.mistakes.tolerate(() => "sent a sync that answers no command");
      return;
    }
    const verdicts = verdictsIn(answered);
    this.#unheardVerdicts -= verdicts;
    this.#verdictPace.consumed(verdicts, this.#context.clock.now());
    if (!afterError) this.#conversation.lastError = undefined;
    this.#conversation.watchdog.started = true;
  }

  listened(): void {
    this.#turns.advance();
    if (this.#hasVerdicts() && this.#turns.idle) this.#context.clock.defer(() => this.flush());
    if (this.#out.overloaded) this.#conversation.pauseUntil(this.#out.ready());
  }

  /**
   * A spout that is loading and one that ignores `activate` are equally silent. A `next` tells them apart:
   * the first will answer both commands, and the second only one, which leaves it to the ordinary timeout.
   */
  pulse(): void {
    if (this.#keepsEmitting()) {
      this.#conversation.dismiss({
        cause: "went on emitting after it was told to stop, and was ended",
        fix: RETURN_FROM_NEXT,
      });
    }
    if (!this.#activating || this.#activationWaitMs >= this.#probeAfterMs) return;
    this.#activationWaitMs += PULSE_MS;
    if (this.#activationWaitMs >= this.#probeAfterMs) this.#turns.force(NEXT);
  }

  owed(): Trouble | undefined {
    const command = this.#activating ? "activate" : this.#turns.current?.command;
    if (command === undefined) return undefined;
    const cause = `send a sync after "${command}"`;
    if (command.endsWith("activate")) return { cause, fix: NO_ACTIVATION };
    if (command === "ack" || command === "fail")
      return { cause, fix: `check that it does; with storm.js, define ${command}(id, done) and call done()` };
    return { cause, fix: "let it return when it has nothing to emit, instead of waiting for data" };
  }

  lost(end: ChildEnd): void {
    const choseToExit = end.cause.startsWith("exited with code 0") && !end.lastError;
    if (choseToExit && this.#finished) {
      this.#out.leave();
      return;
    }
    const command = this.#activating ? "activate" : this.#turns.current?.command;
    const blamesActivation = command?.endsWith("activate") && !end.fix;
    const details = [
      ["in hand", command && `the command "${command}"`],
      ["note", blamesActivation ? `if the command itself is the cause, ${NO_ACTIVATION}` : undefined],
      ["note", choseToExit ? FINISH_INSTEAD : undefined],
    ] as const;
    this.#context.crash(childError({ ...end, started: this.#started }, details));
  }

  send(values: readonly unknown[], stream: string | undefined, task: number | undefined, id: unknown) {
    this.#emitted++;
    return this.#out.send(values, stream, task, messageIdOf(id, this.#context.settings));
  }

  refuse(id: unknown): string {
    let messageId: unknown;
    try {
      messageId = messageIdOf(id, this.#context.settings);
    } catch {
      // The id is what was refused, so no verdict can be sent for it.
    }
    this.#out.refuse(messageId);
    return messageId === undefined || messageId === null ? "The emit was dropped" : "The tuple has failed";
  }

  #hasVerdicts(): boolean {
    return this.#acks.length + this.#fails.length > 0;
  }

  /** On Storm an `activate` may take this long, so an earlier `next` could re-enter a healthy async spout. */
  get #probeAfterMs(): number {
    return this.#conversation.watchdog.timeoutSecs * 1000;
  }

  #finish(): void {
    this.#finished = true;
    this.#out.finish();
  }

  #keepsEmitting(): boolean {
    if (!this.#stopped?.during || this.#stopped.during !== this.#turns.current) return false;
    return this.#emitted > this.#stopped.emitted && this.#context.clock.now() - this.#stopped.atMs > STOP_PATIENCE_MS;
  }

  #verdict(command: "ack" | "fail", batch: Exact[], id: unknown): void {
    if (this.#conversation.batched) batch.push(wireId(id));
    else this.#turns.add({ command, id: wireId(id) });
    if (++this.#unheardVerdicts !== MAX_UNHEARD_VERDICTS) return;
    const count = plural(MAX_UNHEARD_VERDICTS, "verdict");
    this.#context.abort(
      new ExplainedError(`${count} are waiting for the child to end its turn. It must ${RETURN_FROM_NEXT}`),
    );
  }

  #batchedTurn(credit: number): void {
    const [acks, fails, { limit }] = [this.#acks, this.#fails, this.#verdictPace];
    this.#acks = [];
    this.#fails = [];
    const turns = Math.max(1, Math.ceil(Math.max(acks.length, fails.length) / limit));
    for (let turn = 0; turn < turns; turn++) {
      const part = (ids: Exact[]) => ids.slice(turn * limit, (turn + 1) * limit);
      this.#turns.add({
        command: "turn",
        acks: part(acks),
        fails: part(fails),
        credit: turn === turns - 1 ? credit : 0,
      });
    }
  }

  async #plainNexts(): Promise<void> {
    const count = Math.max(1, Math.min(this.#nexts, Math.floor(this.#out.credit / this.#emitsPerNext)));
    const [startMs, emittedBefore] = [this.#context.clock.now(), this.#emitted];
    for (let sent = 0; sent < count; sent++) this.#turns.add({ ...NEXT });
    await this.#turns.allAnswered();
    const emitted = this.#emitted - emittedBefore;
    const flowing = this.#sequential && emitted >= count && this.#context.clock.now() - startMs < QUICK_RUN_MS;
    this.#nexts = flowing ? Math.min(2 * count, MAX_PIPELINED_NEXTS) : 1;
    this.#emitsPerNext = Math.max(1, emitted / count);
  }
}

function verdictsIn({ command, acks, fails }: Command): number {
  if (command === "turn") return (acks as Exact[]).length + (fails as Exact[]).length;
  return command === "ack" || command === "fail" ? 1 : 0;
}

const FINISH_INSTEAD = "an exit is a crash, and a new process starts over. To end a spout, call storm.finish()";

/** An id that is not a plain scalar is boxed like a tuple, which keeps it exact. */
export function messageIdOf(id: unknown, settings: Settings): unknown {
  return typeof id !== "object" || id === null ? id : admit([id], settings["shamal.value.max.depth"]);
}

/** A message id as the child wrote it. */
export function wireId(messageId: unknown): Exact {
  if (typeof messageId !== "object") return messageId as Exact;
  return ((sourceOf(messageId as Values) ?? messageId) as readonly Exact[])[0] as Exact;
}
