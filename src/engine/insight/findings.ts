// What an engine can tell of single tuples. Values are shortened JSON, and times are milliseconds since 1970.
import type { Verdict } from "../ledger.ts";

/** One step of a sampled tree: the spout's emit, or one delivery of a tuple to a task. */
export interface Span {
  /** 32 hex digits. */
  readonly trace: string;
  /** 16 hex digits. */
  readonly id: string;
  /** Absent for the spout's span, which lasts until it hears the verdict. */
  readonly parent?: string | undefined;
  readonly task: number;
  readonly stream: string;
  readonly values: string;
  readonly messageId?: string | undefined;
  readonly emittedMs: number;
  /** When the task, or its child, began on it. */
  takenMs?: number | undefined;
  settledMs?: number | undefined;
  /** Absent while it is open, and for a spout's tuple that is not tracked. */
  verdict?: Verdict | undefined;
  /** On a spout's span: its tree timed out, which its verdict does not tell from a crash. */
  isTimeout?: true | undefined;
  /** Its tree had more steps than a trace keeps, and some below this one are left out. */
  isCut?: true | undefined;
  /** It went to another worker, which has the rest of this span under the same id. */
  hasLeft?: true | undefined;
}

/**
 * `failed`: the task failed it. `threw`: its code did. `faulted`: its child crashed or reported an error, or an emit
 * was refused. `lost`: the link to its worker broke. The rest are where a tuple was as its tree timed out: `held` by
 * the task, with no verdict; `queued` for it; acked and `unsaved`, awaiting a checkpoint; `unsent` to its worker; or
 * `sent` to a worker that did not say more.
 */
export type Role = "failed" | "threw" | "faulted" | "lost" | "held" | "queued" | "unsaved" | "unsent" | "sent";

/** A task's part in the failure of a tree. */
export interface Blame {
  readonly task: number;
  readonly role: Role;
  /** The tuple that it had, and its source. Left out when failures come faster than they can be read. */
  readonly tuple?: string | undefined;
  readonly error?: string | undefined;
}

/** A spout's tuple that failed or timed out. */
export interface Failure {
  readonly spoutTask: number;
  readonly messageId: string;
  readonly timeMs: number;
  readonly ageMs: number;
  readonly isTimeout: boolean;
  /** Those that hold a part of it come before those that have one queued. Empty if none is known. */
  readonly blames: readonly Blame[];
  /** If it was sampled. */
  readonly trace?: string | undefined;
}

/** How many of a spout task's tuples failed with this first blame. No failure is left out of these. */
export interface FailureCount {
  readonly spoutTask: number;
  readonly isTimeout: boolean;
  readonly blame?: Pick<Blame, "task" | "role"> | undefined;
  readonly count: number;
}

export interface Tapped {
  readonly timeMs: number;
  /** The task that emitted it. */
  readonly task: number;
  readonly component: string;
  readonly stream: string;
  readonly fields: readonly string[];
  /** One for each field. */
  readonly values: readonly string[];
}
