import type { Cancel } from "../engine/clock.ts";
import type { DeferredAcks } from "../engine/deferred-acks.ts";
import { ExplainedError } from "../engine/errors.ts";
import type { HostContext } from "../engine/hosting.ts";

/** Work has run out when nothing has happened for this long. */
const QUIET_MS = 1;
const MAX_WAIT_MS = 100;
const MAX_ACKS = 50_000;
/** In a large state each change dirties a page of its own, which LMDB holds in memory until the commit. */
const MAX_CHANGES = 5000;

/** What a checkpoint makes durable. A `StateCache` is one. */
export interface Saved {
  readonly unsaved: number;
  save(): Promise<void>;
  trim(): void;
}

export interface CheckpointHooks {
  /** Whether more acks are sure to come soon, so that a pause is not the end of the work. */
  isBusy?(): boolean;
  /** `hasRoom` may have changed. */
  regulate(): void;
}

/**
 * Group commit: saves a task's changes, and only then lets the acks given before them go. A failed save fails those
 * inputs and restarts the task, whose next instance begins from what is stored.
 */
export class Checkpointer {
  readonly #state: Saved;
  readonly #acks: DeferredAcks;
  readonly #context: HostContext;
  readonly #hooks: CheckpointHooks;
  #running: Promise<void> | undefined;
  #failure: Error | undefined;
  #cancelWait: Cancel | undefined;
  #hasMoved = false;

  constructor(state: Saved, acks: DeferredAcks, context: HostContext, hooks: CheckpointHooks) {
    this.#state = state;
    this.#acks = acks;
    this.#context = context;
    this.#hooks = hooks;
    context.signal.addEventListener("abort", () => this.#cancelWait?.());
  }

  /** False while the store is a whole checkpoint behind: take no more input. */
  get hasRoom(): boolean {
    return this.#running === undefined || !this.#isAtLimit;
  }

  /** Call it after a run of changes or acks, as from a bolt's `flush`. */
  moved(): void {
    this.#hasMoved = true;
    this.#state.trim();
    if (this.#running === undefined && this.#isOwed) {
      if (this.#isAtLimit) this.#begin();
      else if (this.#cancelWait === undefined) this.#wait(this.#context.clock.now());
    }
    this.#hooks.regulate();
  }

  /** Whether everything is durable. If not, it sees to that. For a bolt's `caughtUp`. */
  caughtUp(): boolean {
    if (this.#running === undefined && this.#isOwed) this.#begin();
    return this.#running === undefined;
  }

  /** The last checkpoint, for a bolt's `cleanup`. It writes nothing for an instance that has crashed. */
  async finish(): Promise<void> {
    while (!this.caughtUp()) await this.#running;
    if (this.#failure) throw this.#failure;
  }

  get #isOwed(): boolean {
    return (this.#acks.size > 0 || this.#state.unsaved > 0) && !this.#failure && !this.#context.signal.aborted;
  }

  get #isAtLimit(): boolean {
    return this.#acks.size >= MAX_ACKS || this.#state.unsaved >= MAX_CHANGES;
  }

  #wait(sinceMs: number): void {
    const { clock } = this.#context;
    this.#hasMoved = false;
    this.#cancelWait = clock.after(QUIET_MS, () => {
      const goesOn = this.#hasMoved || this.#hooks.isBusy?.();
      if (goesOn && clock.now() - sinceMs < MAX_WAIT_MS) this.#wait(sinceMs);
      else this.#begin();
    });
  }

  #begin(): void {
    this.#cancelWait?.();
    this.#cancelWait = undefined;
    const conclude = this.#acks.take();
    this.#running = this.#state.save().then(
      () => {
        this.#running = undefined;
        conclude("acked");
        if (!this.#context.signal.aborted) this.moved();
      },
      (cause) => {
        this.#running = undefined;
        const reason = cause instanceof Error ? cause.message : String(cause);
        this.#failure = new ExplainedError(`could not save its state, so its inputs have failed: ${reason}`, { cause });
        conclude("faulted");
        this.#context.crash(this.#failure);
      },
    );
  }
}
