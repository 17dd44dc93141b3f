import { ExplainedError } from "../engine/errors.ts";
import type { AnswerOf, QueryOf, Topic } from "../observe/inquiry.ts";
import type { LogPage, LogQuery } from "../observe/log-query.ts";
import type { ConfigSpec, TopologySpec } from "../topology/spec.ts";
import type { Action, ErrorView, Overview, TopologyBrief } from "./views.ts";

export interface WorkerPlace {
  /** Such as `worker 1`. */
  readonly name: string;
  readonly tasks: readonly number[];
  /** Absent while it has no place, and for a run in one process. */
  readonly address?: { readonly host: string; readonly port: number } | undefined;
  readonly supervisor?: string | undefined;
}

export interface Layout extends TopologyBrief {
  /** A rebalance or a replacement starts another run, in which task ids may mean other tasks. */
  readonly run: string;
  /** Secrets in it are references. */
  readonly spec: TopologySpec;
  readonly places: readonly WorkerPlace[];
  /** Newest first. */
  readonly errors: readonly ErrorView[];
  /** By component id, or `ROOT`. */
  readonly logLevels: Readonly<Record<string, { readonly level: string; readonly untilMs?: number | undefined }>>;
}

/** `trouble` says why a worker gave no answer. */
export type Reply<T> =
  { readonly answer: T; readonly trouble?: never } | { readonly answer?: never; readonly trouble: string };

/** Where topologies run: a cluster, or one `shamal run`. Its methods reject with a `SiteError`. */
export interface Site {
  overview(): Promise<Overview>;
  /** The daemon's or the run's own config, unmasked. */
  readonly config: ConfigSpec;
  /** By a topology's id or its name. */
  layout(reference: string): Promise<Layout>;
  /** A reply for each of the layout's places. */
  ask<T extends Topic>(layout: Layout, topic: T, query: QueryOf<T>): Promise<Reply<AnswerOf<T>>[]>;
  logs(layout: Layout, query: LogQuery): Promise<LogPage>;
  /** Those that can be taken now. */
  actionsOf(topology: TopologyBrief): Action["action"][];
  act(layout: Layout, action: Action): Promise<void>;
  close(): void | Promise<void>;
}

export class SiteError extends ExplainedError {
  /** `unknown`: there is no such topology, component or trace. `unreachable`: Nimbus does not answer. */
  readonly kind: "unknown" | "refused" | "unreachable";

  constructor(kind: SiteError["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}
