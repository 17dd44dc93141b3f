import type { DeferredAcks } from "../../engine/deferred-acks.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { Checkpointer, type CheckpointHooks } from "../../state/checkpointer.ts";
import type { Place } from "../../state/key-rule.ts";
import { type KeyedRows, openKeyedRows } from "../../state/keyed-rows.ts";

/** The child has the cache that counts. The host's holds changes on their way to the store. */
const HOST_SHARE = 1 / 8;

export interface OpenState extends KeyedRows {
  readonly checkpoints: Checkpointer;
}

/** The keyed state of one instance of a task. Under `--watch` it outlives a child, and for a moment serves two. */
export class TaskState {
  /** For a bolt that runs alone, it is thrown away: the child need not take it, and no ack waits for it. */
  readonly isScratch: boolean;
  readonly #context: HostContext;
  readonly #place: Place;
  readonly #users = new Set<Required<CheckpointHooks>>();
  #opening: Promise<OpenState> | undefined;

  constructor(context: HostContext, { isScratch = false, place = context as Place } = {}) {
    this.#context = context;
    this.#place = place;
    this.isScratch = isScratch;
  }

  get isShared(): boolean {
    return this.#users.size > 1;
  }

  join(user: Required<CheckpointHooks>, acks: DeferredAcks): Promise<OpenState> {
    this.#users.add(user);
    this.#opening ??= this.#open(acks);
    return this.#opening;
  }

  /** The last to leave makes the last checkpoint. */
  async leave(user: Required<CheckpointHooks>): Promise<void> {
    if (!this.#users.delete(user) || this.#users.size > 0) return;
    // A failure to open has been thrown by `join`.
    const state = await this.#opening?.catch(() => undefined);
    await state?.checkpoints.finish().finally(() => state.table.close());
  }

  async #open(acks: DeferredAcks): Promise<OpenState> {
    const maxBytes = this.#context.settings["shamal.state.cache.bytes"] * HOST_SHARE;
    const rows = await openKeyedRows(this.#context, { maxBytes, place: this.#place });
    const checkpoints = new Checkpointer(rows.cache, acks, this.#context, {
      isBusy: () => [...this.#users].some((user) => user.isBusy()),
      regulate: () => {
        for (const user of this.#users) user.regulate();
      },
    });
    return { ...rows, checkpoints };
  }
}
