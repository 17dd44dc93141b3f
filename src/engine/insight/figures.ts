import type { Distribution } from "./histogram.ts";

/** What a task has done since its worker started. Ticks are not counted. */
export interface TaskCounts {
  readonly emitted: number;
  /** One for each receiver of each emit. */
  readonly transferred: number;
  readonly executed: number;
  /** For a spout, verdicts received; for a bolt, verdicts given. */
  readonly acked: number;
  readonly failed: number;
  /** The part of a spout's `failed` that was by the message timeout. */
  readonly timedOut: number;
  readonly restarts: number;
  /** Time spent on tuples by a bolt's code, or by its child. An async call counts as its share of the concurrency. */
  readonly busyMs: number;
  /** The part of that in which it had its worker's thread. */
  readonly threadMs: number;
  /** Time in which it could not take what was queued for it, though nothing downstream held it up. */
  readonly behindMs: number;
  /** Time in which a full queue downstream held it up. */
  readonly blockedMs: number;
  /** In ms. A spout's: from emit to ack, for every tree. A bolt's: from taking a tuple to its verdict, for a sample. */
  readonly latency: Distribution;
  /** In ms: a bolt's time on one tuple, which for a shell bolt is its child's. Tuples of one batch get its mean. */
  readonly executeLatency: Distribution;
}

export type UserMetric = { readonly name: string } & (
  | { readonly kind: "counter" | "gauge"; readonly value: number }
  | { readonly kind: "histogram"; readonly bounds: readonly number[]; readonly value: Distribution }
);

export interface TaskFigures extends TaskCounts {
  readonly task: number;
  readonly component: string;
  readonly role: "spout" | "bolt";
  readonly state: "waiting" | "starting" | "running" | "stopping" | "stopped";
  /** A spout's open trees; a bolt's tuples that are queued, or taken and without a verdict. */
  readonly backlog: number;
  readonly outputs: readonly { readonly stream: string; readonly emitted: number; readonly transferred: number }[];
  readonly inputs: readonly { readonly component: string; readonly stream: string; readonly executed: number }[];
  /** Of its children that are running. */
  readonly pids: readonly number[];
  readonly metrics: readonly UserMetric[];
}
