import type { TopologySpec } from "../topology/spec.ts";
import { assemble, type EngineOptions } from "./assemble.ts";
import { BoltTask } from "./bolt-task.ts";
import type { Cancel } from "./clock.ts";
import { Conductor, type RunLimits } from "./conductor.ts";
import { type Directive, STAGES, type Stage, type Survey } from "./directive.ts";
import { Ending } from "./ending.ts";
import { plural } from "./errors.ts";
import { Graph } from "./graph.ts";
import { Insight } from "./insight/insight.ts";
import { Lingering } from "./lingering.ts";
import { Lull } from "./lull.ts";
import { SpoutTask } from "./spout-task.ts";
import { type ComponentStats, mergeStats, type RunStats, type RunSummary } from "./summary.ts";
import type { Task } from "./task.ts";
import { Timeouts } from "./timeouts.ts";

const LONG_CALL = "the spouts have finished, and the run waits for an async call of this task to end";

/** One worker's tasks. It runs them by itself, or follows a conductor that has other workers too. */
export class Engine extends Ending {
  readonly insight: Insight;
  readonly #options: EngineOptions;
  readonly #spec: TopologySpec;
  readonly #graph: Graph;
  /** In graph order. */
  readonly #tasksById: ReadonlyMap<string, readonly Task[]>;
  readonly #spouts: readonly SpoutTask[];
  readonly #bolts: readonly BoltTask[];
  readonly #tasks: readonly Task[];
  readonly #startedMs: number;
  readonly #lingering = new Lingering();
  #stage: Stage | undefined;
  #hasInputEnded = false;
  #closedCount = 0;
  #closing = Promise.resolve();
  #cancelSweeps: Cancel | undefined;

  constructor(options: EngineOptions) {
    super();
    this.#options = options;
    this.#spec = options.spec;
    this.#startedMs = options.clock.now();
    this.#graph = new Graph(options.spec);
    this.#tasksById = assemble(options, this.#graph, {
      abort: (error) => this.abort(error),
      hasInputEnded: () => this.#hasInputEnded && !this.error,
    });
    const all = [...this.#tasksById.values()].flat();
    this.#spouts = all.filter((task) => task instanceof SpoutTask);
    this.#bolts = all.filter((task) => task instanceof BoltTask);
    this.#tasks = [...this.#spouts, ...this.#bolts];
    this.insight = new Insight(this.#tasks, options.clock, options.tracer);
  }

  async run(limits: RunLimits = {}): Promise<RunSummary> {
    await this.conductor().run(limits);
    return this.summary();
  }

  /** One that has this engine alone. */
  conductor(): Conductor {
    return new Conductor(this.#spec, (directive) => this.follow(directive), this.#options.clock, this);
  }

  async follow({ stage, inactive, closed = 0, exhausted = 0, overdue, inputEnded }: Directive): Promise<Survey> {
    if (inputEnded) this.#hasInputEnded = true;
    if (!this.#hasReached(stage)) this.#enter(stage);
    if (stage === "running" && this.#stage === "running") for (const spout of this.#spouts) spout.activate(!inactive);
    if (overdue) for (const { awaiting, log } of this.#tasks) if (awaiting) log.warnOnce("long call", LONG_CALL);
    if (closed > 0) await this.#close(closed);
    for (const task of exhausted > 0 ? [...this.#tasksById.values()].slice(0, exhausted).flat() : []) {
      if (task instanceof BoltTask) task.isExhausted = !this.error;
    }
    return this.#survey(stage !== "starting" && stage !== "running");
  }

  /** Every task has started, and has worked through all that it has been given. */
  get atRest(): boolean {
    return this.#spouts.every((spout) => spout.serving || spout.finished) && this.#tasks.every((task) => task.idle);
  }

  get isClosed(): boolean {
    return this.#closedCount === this.#tasksById.size && this.#tasks.every((task) => task.state === "stopped");
  }

  stats(): RunStats {
    const components = mergeStats(this.#spec, this.#tasks.map(statsOf));
    return { elapsedSecs: (this.#options.clock.now() - this.#startedMs) / 1000, components };
  }

  /** The emits and the deliveries on each stream of each task. */
  streamCounts(): [task: number, stream: string, emitted: number, transferred: number][] {
    return this.#tasks.flatMap(({ id, outlets }) =>
      outlets.all.map(({ origin, emitted, transferred }): [number, string, number, number] => [
        id,
        origin.stream,
        emitted,
        transferred,
      ]),
    );
  }

  summary(): RunSummary {
    const own = this.#tasks.flatMap((task) =>
      [...task.losses()]
        .filter(([count]) => count > 0)
        .map(([count, noun, what]) => `${task.name}: ${plural(count, noun)} ${what}`),
    );
    const losses = [...own, ...(this.#options.peers?.losses() ?? [])];
    const { error } = this;
    return { ...this.stats(), clean: !error && losses.length === 0, losses, ...(error && { error }) };
  }

  #hasReached(stage: Stage): boolean {
    return this.#stage !== undefined && STAGES.indexOf(this.#stage) >= STAGES.indexOf(stage);
  }

  /** A worker that joins a run under way passes through the stages that it has missed. */
  #enter(stage: Stage): void {
    const [wasStarted, wasRunning] = [this.#hasReached("starting"), this.#hasReached("running")];
    this.#stage = stage;
    if (this.#hasReached("retiring")) {
      for (const spout of this.#spouts) spout.retire();
      if (stage === "cut-off") for (const task of this.#tasks) task.cutOff();
      return;
    }
    if (!wasStarted) this.#start();
    if (!wasRunning && stage !== "starting") for (const bolt of this.#bolts) bolt.startTicks(this.#options.timeline);
  }

  #start(): void {
    const { timeline, peers } = this.#options;
    const timeouts = this.#spouts.map((spout) => new Timeouts(spout, this.#downstreamOf(spout), peers, timeline.now()));
    let sweptMs = timeline.now();
    const lull = new Lull(timeline);
    const planSweep = () => {
      const mayTimeOut = this.#spouts.some((spout) => spout.ledger.pending > 0);
      this.#cancelSweeps = timeline.after(lull.msToNextCheck(this.#progress, mayTimeOut), sweep);
    };
    const sweep = () => {
      const now = timeline.now();
      planSweep();
      for (const each of timeouts) each.sweep(now);
      for (const task of this.#tasks) task.pulse(now - sweptMs);
      sweptMs = now;
    };
    planSweep();
    for (const task of this.#tasks) void task.start();
  }

  #close(count: number): Promise<void> {
    for (const tasks of [...this.#tasksById.values()].slice(this.#closedCount, count)) {
      const isLast = ++this.#closedCount === this.#tasksById.size;
      this.#closing = this.#closing.then(async () => {
        await Promise.all(tasks.map((task) => task.stop()));
        if (isLast) this.#cancelSweeps?.();
      });
    }
    return this.#closing;
  }

  #survey(isDraining: boolean): Survey {
    const { clock, peers } = this.#options;
    const [tasks, spouts] = [this.#tasks, this.#spouts];
    const open = spouts.filter((spout) => spout.ledger.pending > 0);
    return {
      started: tasks.every((task) => task.state === "running"),
      proven: spouts.every((spout) => spout.proven || spout.finished),
      finished: spouts.every((spout) => spout.finished),
      resting: open.length === 0 && spouts.every((spout) => spout.serving || spout.finished),
      settled: open.length === 0,
      boundedSettled: open.every(({ settings }) => !settings["topology.enable.message.timeouts"]),
      idle: isDraining && (peers?.idle ?? true) && tasks.every((task) => task.idle),
      lingering: this.#stage === "retiring" && this.#lingering.anyOf(tasks, clock.now()),
      loading: isDraining && tasks.some((task) => task.state === "starting" && !task.idle),
      awaiting: tasks.some((task) => task.awaiting),
      emitted: spouts.reduce((sum, spout) => sum + spout.counters.emitted, 0),
      progress: this.#progress,
    };
  }

  get #progress(): number {
    const start = this.#options.peers?.progress ?? 0;
    return this.#tasks.reduce((sum, { counters }) => sum + counters.executed + counters.acked + counters.failed, start);
  }

  #downstreamOf(spout: SpoutTask): Task[] {
    return this.#graph.reachableFrom(spout.component).flatMap(({ id }) => this.#tasksById.get(id) ?? []);
  }
}

function statsOf({ component: { id, role }, counters, backlog, latency }: Task): ComponentStats {
  return { id, role, tasks: 1, ...counters, pending: backlog, latencyMs: latency.averageMs };
}
