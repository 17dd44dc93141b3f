import type { Settings } from "../topology/settings.ts";
import type { Inbox, Receiver } from "./inbox.ts";
import type { Locate } from "./insight/search.ts";
import type { Tracer } from "./insight/tracer.ts";
import type { Scheduler } from "./scheduler.ts";

/** The other workers of a topology, as one engine sees them. */
export interface Peers {
  isLocal(taskId: number): boolean;
  /** Stands here for a task that runs elsewhere. Asked for once, and only if a task here sends to it. */
  receiverFor(taskId: number, settings: Settings, scheduler: Scheduler): Receiver;
  /** From now on, tuples from other workers go to these. */
  attach(local: LocalTasks): void;
  /** All that was sent has arrived. */
  readonly idle: boolean;
  /** Rises with each batch that comes or goes. */
  readonly progress: number;
  /** Whether a worker that this one sends to has a task that is starting. */
  readonly loading: boolean;
  /** For the warning about timeouts: what tuples may be waiting on. */
  holdUps(): string[];
  /** Looks among the tuples that wait for other workers, or are with them. */
  readonly locate: Locate;
  losses(): string[];
}

export interface LocalTasks {
  readonly scheduler: Scheduler;
  readonly inboxes: ReadonlyMap<number, Inbox>;
  readonly tracer: Tracer | undefined;
  /** Looks in every task here, and beyond. */
  readonly locate: Locate;
  isLoading(): boolean;
}
