// What the pages and the commands are given, as JSON. Times are milliseconds since 1970, and rates are per second.
// It imports only types, since the pages' code is built from it too.
import type { UserMetric } from "../engine/insight/figures.ts";
import type { Role, Tapped } from "../engine/insight/findings.ts";
import type { LogPage, LogQuery } from "../observe/log-query.ts";

/** One value of each key, as JSON text, with secrets masked. */
export type ConfigView = Readonly<Record<string, string>>;

export interface TopologyBrief {
  readonly id: string;
  readonly name: string;
  /** `ENDED` is a local run that is over. */
  readonly status: "ACTIVE" | "INACTIVE" | "REBALANCING" | "KILLED" | "ENDED";
  readonly owner: string;
  readonly uptimeSecs: number;
  readonly workerCount: number;
  readonly executorCount: number;
  readonly taskCount: number;
}

export interface Overview {
  /** A `run` has one topology, and neither Nimbus nor supervisors. */
  readonly kind: "cluster" | "run";
  readonly nimbuses: readonly { host: string; port: number; isLeader: boolean; uptimeSecs: number; version: string }[];
  readonly supervisors: readonly { id: string; host: string; uptimeSecs: number; slots: number; usedSlots: number }[];
  readonly topologies: readonly TopologyBrief[];
}

/** How a task or a component did over a short time. */
export interface Pulse {
  readonly timeMs: number;
  readonly executedRate: number;
  readonly emittedRate: number;
  readonly ackedRate: number;
  readonly failedRate: number;
  readonly backlog: number;
  /** The share of the time, from 0 to 1, that a bolt worked. A component's is that of its busiest task. */
  readonly capacity: number;
  /** The share of the time that a full queue downstream held it up. */
  readonly blocked: number;
  /** A spout's from emit to ack; a bolt's, or its child's, on one tuple. Absent if there was no tuple. */
  readonly latencyMs?: number | undefined;
  readonly latencyP99Ms?: number | undefined;
}

export interface Totals {
  readonly executed: number;
  readonly emitted: number;
  readonly acked: number;
  readonly failed: number;
  readonly timedOut: number;
  readonly restarts: number;
}

export interface ErrorView {
  /** Absent for what befell a whole worker. */
  readonly component?: string | undefined;
  readonly task?: number | undefined;
  /** Many lines, if it has a traceback. */
  readonly message: string;
  readonly timeMs: number;
  readonly host?: string | undefined;
  readonly port?: number | undefined;
}

export interface ProcessView {
  readonly pid: number;
  /** 1 is a whole core. Absent until it has been seen twice. */
  readonly cpu?: number | undefined;
  readonly rssBytes: number;
}

export interface ComponentView {
  readonly id: string;
  readonly role: "spout" | "bolt";
  /** Absent for a native component. */
  readonly command?: readonly string[] | undefined;
  readonly executorCount: number;
  readonly taskCount: number;
  readonly streams: readonly { readonly id: string; readonly fields: readonly string[] }[];
  readonly now: Pulse;
  readonly totals: Totals;
  readonly lastError?: ErrorView | undefined;
}

export interface EdgeView {
  readonly from: string;
  readonly to: string;
  readonly stream: string;
  /** Such as `shuffle` or `fields(word)`. */
  readonly grouping: string;
  readonly rate: number;
}

export interface WorkerView {
  readonly name: string;
  readonly host?: string | undefined;
  readonly port?: number | undefined;
  readonly taskCount: number;
  readonly uptimeSecs?: number | undefined;
  readonly process?: ProcessView | undefined;
  /** Why it does not answer. */
  readonly trouble?: string | undefined;
}

export type Action =
  | { readonly action: "activate" | "deactivate" }
  | { readonly action: "kill"; readonly waitSecs?: number | undefined }
  | {
      readonly action: "rebalance";
      readonly waitSecs?: number | undefined;
      readonly workers?: number | undefined;
      /** By component id. */
      readonly executors?: Readonly<Record<string, number>> | undefined;
    };

export interface TopologyView extends TopologyBrief {
  /** Those that can be taken now. A local run cannot be rebalanced. */
  readonly actions: readonly Action["action"][];
  readonly components: readonly ComponentView[];
  readonly edges: readonly EdgeView[];
  /** The bolt that sets the pace, with a sentence on why. Absent when all keep up with the spouts. */
  readonly bottleneck?: { readonly component: string; readonly reason: string } | undefined;
  /** The greatest first. */
  readonly causes: readonly CauseView[];
  /** Of its spouts together. */
  readonly now: Pulse;
  /** Of its spouts together, oldest first, for the last five minutes. */
  readonly history: readonly Pulse[];
  readonly workers: readonly WorkerView[];
  /** Newest first. */
  readonly errors: readonly ErrorView[];
  readonly config: ConfigView;
}

export interface TaskView {
  readonly task: number;
  readonly worker: string;
  /** `unknown` while its worker does not answer. */
  readonly state: "waiting" | "starting" | "running" | "stopping" | "stopped" | "unknown";
  readonly now: Pulse;
  readonly totals: Totals;
  readonly children: readonly ProcessView[];
  readonly metrics: readonly UserMetric[];
}

export interface ComponentDetail extends ComponentView {
  /** Of the task that was asked for, or else of them all. */
  readonly history: readonly Pulse[];
  readonly tasks: readonly TaskView[];
  readonly errors: readonly ErrorView[];
  readonly config: ConfigView;
}

export interface BlameView {
  readonly component: string;
  readonly task: number;
  readonly role: Role;
  /** Such as `count (task 3) held it, and had neither acked nor failed it`. */
  readonly sentence: string;
  readonly tuple?: string | undefined;
  readonly error?: string | undefined;
}

/** All the tuples of one spout that failed in one way. */
export interface CauseView {
  readonly spout: string;
  readonly isTimeout: boolean;
  readonly blame?: BlameView | undefined;
  readonly count: number;
}

export interface FailureView {
  readonly spout: string;
  readonly spoutTask: number;
  readonly messageId: string;
  readonly timeMs: number;
  readonly ageMs: number;
  readonly isTimeout: boolean;
  readonly blames: readonly BlameView[];
  readonly trace?: string | undefined;
}

export interface FailuresView {
  readonly causes: readonly CauseView[];
  /** Newest first. */
  readonly recent: readonly FailureView[];
  /** A sentence for each worker whose failures are left out, because it does not answer. */
  readonly gaps: readonly string[];
}

export interface TraceBrief {
  readonly id: string;
  readonly spout: string;
  readonly messageId?: string | undefined;
  readonly values: string;
  readonly timeMs: number;
  /** From the emit to the spout's verdict. */
  readonly durationMs?: number | undefined;
  readonly outcome: "acked" | "failed" | "timed out" | "open" | "untracked";
}

/** Its times count from the spout's emit. */
export interface StepView {
  readonly id: string;
  /** 0 for the spout. */
  readonly depth: number;
  readonly component: string;
  readonly task: number;
  readonly worker: string;
  readonly stream: string;
  readonly values: string;
  readonly emittedMs: number;
  /** Absent while it is queued. */
  readonly takenMs?: number | undefined;
  readonly settledMs?: number | undefined;
  readonly outcome: "acked" | "failed" | "timed out" | "held" | "queued" | "open" | "untracked";
}

export interface TraceView extends TraceBrief {
  /** Each step is followed by those below it. */
  readonly steps: readonly StepView[];
  /** Why steps may be missing. */
  readonly gaps: readonly string[];
}

/**
 * Each is `GET /api/shamal/NAME?KEY=VALUE&...`, but for `act`: `POST /api/shamal/act` with the query as its JSON body.
 * A refusal has a status of 400 or above, and the body `{ error, errorMessage }`. `topology` is an id or a name.
 */
export interface Views {
  overview(query: object): Promise<Overview & { readonly config: ConfigView }>;
  topology(query: { topology: string }): Promise<TopologyView>;
  component(query: { topology: string; component: string; task?: number | undefined }): Promise<ComponentDetail>;
  failures(query: { topology: string; messageId?: string | undefined }): Promise<FailuresView>;
  /** Newest first. */
  traces(query: { topology: string }): Promise<readonly TraceBrief[]>;
  /** `trace` may be the start of an id. */
  trace(query: { topology: string; trace: string }): Promise<TraceView>;
  /** The next tuples: it answers once it has `limit` (default 10, at most 1,000), or after a second. */
  tap(query: {
    topology: string;
    component: string;
    stream?: string | undefined;
    limit?: number | undefined;
  }): Promise<readonly Tapped[]>;
  logs(query: { topology: string } & LogQuery): Promise<LogPage>;
  act(query: { topology: string } & Action): Promise<object>;
}
