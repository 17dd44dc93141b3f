import process from "node:process";
import type { LogRecord } from "../../engine/log.ts";
import type { RunWindow } from "../../local/run-window.ts";
import type { AnswerOf, QueryOf, Topic } from "../../observe/inquiry.ts";
import type { LogPage, LogQuery } from "../../observe/log-query.ts";
import { MemoryLog } from "../../observe/logs/memory-log.ts";
import { type Executor, executorsOf } from "../../placement/divide.ts";
import { mask } from "../../secrets/mask.ts";
import { describe } from "../../topology/describe.ts";
import type { ConfigSpec, TopologySpec } from "../../topology/spec.ts";
import { workerName } from "../../transport/roster.ts";
import { shorten } from "../../values/json-encode.ts";
import { type Layout, type Reply, type Site, SiteError } from "../site.ts";
import type { Action, ErrorView, Overview, TopologyBrief } from "../views.ts";
import { replyOf } from "./replies.ts";

/** For each component, as on a cluster. */
const KEPT_ERRORS = 10;
const MAX_ERROR_LENGTH = 16_000;

/** One `shamal run`, seen from the process that leads it. */
export class LocalSite implements Site {
  readonly config: ConfigSpec;
  readonly #spec: TopologySpec;
  readonly #window: RunWindow;
  readonly #executors: readonly Executor[];
  readonly #startedMs = performance.now();
  readonly #log = new MemoryLog();
  readonly #errors = new Map<string | undefined, ErrorView[]>();
  #endedMs: number | undefined;

  constructor(spec: TopologySpec, window: RunWindow) {
    this.config = spec.config;
    this.#spec = spec;
    this.#window = window;
    this.#executors = [...executorsOf(spec).values()].flat();
  }

  /** Takes every record of the run's log. */
  hear(record: LogRecord): void {
    const { level, component, task, message } = record;
    this.#log.add(record);
    if (level !== "error") return;
    const error = { component, task, message: shorten(mask(message), MAX_ERROR_LENGTH), timeMs: Date.now() };
    this.#errors.set(component, [error, ...(this.#errors.get(component) ?? [])].slice(0, KEPT_ERRORS));
  }

  end(): void {
    this.#endedMs = performance.now();
  }

  async overview(): Promise<Overview> {
    return { kind: "run", nimbuses: [], supervisors: [], topologies: [this.#brief()] };
  }

  async layout(reference: string): Promise<Layout> {
    const brief = this.#brief();
    if (reference !== brief.id && reference !== brief.name)
      throw new SiteError(
        "unknown",
        `no topology named ${describe(reference)} runs here. This run's is "${brief.name}".`,
      );
    return {
      ...{ ...brief, run: brief.id, spec: this.#spec, logLevels: {} },
      places: this.#window.workers().map(({ tasks, address }, seat) => ({ name: workerName(seat), tasks, address })),
      errors: [...this.#errors.values()].flat().sort((a, b) => b.timeMs - a.timeMs),
    };
  }

  ask<T extends Topic>(_layout: Layout, topic: T, query: QueryOf<T>): Promise<Reply<AnswerOf<T>>[]> {
    return Promise.all(this.#window.workers().map(({ ask }) => replyOf(ask(topic, query))));
  }

  logs(_layout: Layout, query: LogQuery): Promise<LogPage> {
    return this.#log.page(query);
  }

  actionsOf({ status }: TopologyBrief): Action["action"][] {
    return status === "ACTIVE" ? ["deactivate", "kill"] : status === "INACTIVE" ? ["activate", "kill"] : [];
  }

  async act(_layout: Layout, { action }: Action): Promise<void> {
    const { ending, spouts } = this.#window;
    if (action === "rebalance")
      throw new SiteError("refused", "a local run cannot be rebalanced. Start it again, with another --workers.");
    if (action === "kill") return ending.drain();
    if (this.#endedMs !== undefined || ending.stopping.aborted)
      throw new SiteError("refused", "the run has been stopped.");
    spouts.inactive = action === "deactivate";
  }

  close(): void {}

  #brief(): TopologyBrief {
    const { topologyId, ending, spouts } = this.#window;
    const executors = this.#executors;
    const living = ending.stopping.aborted ? "KILLED" : spouts.inactive ? "INACTIVE" : "ACTIVE";
    return {
      ...{
        id: topologyId,
        name: this.#spec.name,
        status: this.#endedMs === undefined ? living : "ENDED",
        owner: process.env.USER ?? "",
      },
      uptimeSecs: Math.floor(((this.#endedMs ?? performance.now()) - this.#startedMs) / 1000),
      workerCount: this.#window.workers().length,
      executorCount: executors.length,
      taskCount: executors.reduce((sum, { tasks }) => sum + tasks.length, 0),
    };
  }
}
