import type { HostContext } from "../../engine/hosting.ts";
import { Queue } from "../../engine/queue.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import type { CheckpointHooks } from "../../state/checkpointer.ts";
import type { StateKey } from "../../topology/state-store.ts";
import type { ShellBoltOutput } from "../bolt-feed.ts";
import type { Conversation } from "../conversation.ts";
import type { Trouble } from "../diagnosis.ts";
import { StateLink } from "./state-link.ts";
import type { OpenState, TaskState } from "./task-state.ts";

const MAX_WAITING = 4096;

const DOES_NOT_SPEAK: Trouble = {
  cause: "has state declared, but did not take it up at the handshake",
  fix:
    "use Shamal's adapter for Python, Ruby or JavaScript, with JSON and shamal.multilang.batching on; " +
    "or remove the bolt's state",
};

/** A bolt's child and its task's state: holds tuples back until their rows can go with them. */
export class ChildState {
  link: StateLink | undefined;
  readonly #task: TaskState;
  readonly #conversation: Conversation;
  readonly #context: HostContext;
  readonly #hooks: Required<CheckpointHooks>;
  readonly #waiting = new Queue<EngineTuple>();
  #open: OpenState | undefined;
  /** What the waiting tuples need from a store that must be waited for. */
  #wanted: StateKey[] = [];
  #isLoading = false;

  constructor(task: TaskState, conversation: Conversation, context: HostContext, hooks: Required<CheckpointHooks>) {
    this.#task = task;
    this.#conversation = conversation;
    this.#context = context;
    this.#hooks = hooks;
  }

  get hasRoom(): boolean {
    return this.#waiting.size < MAX_WAITING && (this.link?.hasRoom ?? true);
  }

  async open(out: ShellBoltOutput): Promise<void> {
    const open = await this.#task.join(this.#hooks, out.deferAcks());
    const link = new StateLink(open, this.#conversation, this.#context, out);
    // Beside a child that is still at work, what was preloaded would go stale.
    if (!this.#task.isShared) await link.preload();
    [this.#open, this.link] = [open, link];
  }

  greeted(): void {
    if (this.#conversation.accepted.includes("state")) this.link?.start();
    else if (this.#task.isScratch) this.link = undefined;
    else this.#conversation.dismiss(DOES_NOT_SPEAK);
  }

  /** Whether the ack now waits for the child's next changes. */
  holdsAck(tuple: EngineTuple): boolean {
    if (!this.link || this.#task.isScratch || tuple.isTick) return false;
    this.link.acked.push(tuple);
    return true;
  }

  /** Whether the tuple may be sent now. If not, `next` will give it. */
  admit(tuple: EngineTuple): boolean {
    if (this.#waiting.size === 0 && this.#sendRow(tuple)) return true;
    const at = this.#lacking(tuple);
    if (at) this.#wanted.push(at);
    this.#waiting.push(tuple);
    return false;
  }

  next(): EngineTuple | undefined {
    const tuple = this.#waiting.peek();
    return tuple && this.link?.hasRoom && this.#sendRow(tuple) ? this.#waiting.shift() : undefined;
  }

  /** Once the child has ended: the tuples that it never got, or whose changes it never sent. */
  takeUnfinished(): EngineTuple[] {
    const waiting = Array.from({ length: this.#waiting.size }, () => this.#waiting.shift() as EngineTuple);
    return [...(this.link?.acked.splice(0) ?? []), ...waiting];
  }

  /** Call it after a run of messages or tuples. */
  moved(): void {
    this.link?.moved();
    const first = this.#waiting.peek();
    // The first one's row may have been evicted, or forgotten by the child, since it began to wait.
    const at = first && !this.#isLoading && this.#lacking(first);
    if (!at || !this.#open || this.#open.cache.knows(at.key)) return;
    this.#isLoading = true;
    this.#open.cache.load([at, ...this.#wanted.splice(0)]).then(() => {
      this.#isLoading = false;
      this.#hooks.regulate();
      this.moved();
    }, this.link?.failed);
  }

  /** Whether nothing waits, and everything is durable. */
  caughtUp(): boolean {
    return this.#waiting.size === 0 && !this.link?.acked.length && (this.#open?.checkpoints.caughtUp() ?? true);
  }

  close(): Promise<void> {
    this.link?.close();
    return this.#task.leave(this.#hooks);
  }

  #lacking(tuple: EngineTuple): StateKey | undefined {
    return this.link?.isComplete ? undefined : this.link?.lacks(this.#open?.rule.keyOf(tuple));
  }

  #sendRow(tuple: EngineTuple): boolean {
    const at = this.#lacking(tuple);
    if (at === undefined) return true;
    if (!this.#open?.cache.knows(at.key)) return false;
    this.link?.sendAhead(at);
    return true;
  }
}
