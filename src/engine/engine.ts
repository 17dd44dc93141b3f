import type { ComponentSpec } from "../topology/spec.ts";
import { assemble, type EngineOptions } from "./assemble.ts";
import { BoltTask } from "./bolt-task.ts";
import { type Clock, every, sleep } from "./clock.ts";
import { Drain } from "./drain.ts";
import { plural } from "./errors.ts";
import { Graph } from "./graph.ts";
import { SpoutTask } from "./spout-task.ts";
import type { ComponentStats, RunStats, RunSummary } from "./summary.ts";
import type { Counters, Task } from "./task.ts";
import { Timeouts } from "./timeouts.ts";

const START_POLL_MS = 2;
const SWEEP_MS = 50;

export interface RunLimits {
  /** Counted from when every task has started. */
  readonly durationSecs?: number | undefined;
  readonly exitWhenIdleSecs?: number | undefined;
  /** Starts every task, and activates no spout. */
  readonly inactive?: boolean | undefined;
}

/** Runs a topology's tasks from start to end. */
export class Engine {
  readonly #clock: Clock;
  readonly #timeline: Clock;
  readonly #graph: Graph;
  readonly #components: readonly ComponentSpec[];
  readonly #tasks: ReadonlyMap<string, readonly Task[]>;
  readonly #spouts: readonly SpoutTask[];
  readonly #bolts: readonly BoltTask[];
  readonly #startedMs: number;
  readonly #stop = new AbortController();
  /** Aborted once the run has been asked to end. */
  readonly stopping: AbortSignal = this.#stop.signal;
  #error: Error | undefined;

  constructor(options: EngineOptions) {
    this.#clock = options.clock;
    this.#timeline = options.timeline;
    this.#startedMs = options.clock.now();
    this.#graph = new Graph(options.spec);
    this.#components = options.spec.components;
    this.#tasks = assemble(options, this.#graph, (error) => this.abort(error));
    const all = [...this.#tasks.values()].flat();
    this.#spouts = all.filter((task) => task instanceof SpoutTask);
    this.#bolts = all.filter((task) => task instanceof BoltTask);
  }

  /** Stops the spouts, and ends the run once what they emitted is processed. */
  drain(): void {
    this.#stop.abort();
  }

  /** Ends the run without draining. The first error stands. */
  abort(error: Error): void {
    this.#error ??= error;
    this.#stop.abort();
  }

  async run(limits: RunLimits = {}): Promise<RunSummary> {
    const tasks = [...this.#spouts, ...this.#bolts];
    const timeline = this.#timeline;
    const timeouts = this.#spouts.map((spout) => new Timeouts(spout, this.#downstreamOf(spout), timeline.now()));
    const cancelSweeps = every(timeline, SWEEP_MS, () => {
      for (const each of timeouts) each.sweep(timeline.now());
    });
    const drain = new Drain([...this.#tasks.values()], this.#clock, () => this.#error !== undefined);

    if (!this.stopping.aborted) for (const task of tasks) void task.start();
    // Spouts wait for every bolt, so that none reads input that a bolt which cannot start would lose.
    await this.#waitUntil(START_POLL_MS, () => tasks.every((task) => task.state === "running"));
    if (!this.stopping.aborted) {
      for (const bolt of this.#bolts) bolt.startTicks(timeline);
      const active = limits.inactive ? [] : this.#spouts;
      for (const spout of active) spout.activate();
      await this.#waitUntil(START_POLL_MS, () => active.every((spout) => spout.proven || spout.finished));
      const limitReached = this.#watchLimits(limits);
      await this.#waitUntil(SWEEP_MS, () => this.#spouts.every((spout) => spout.finished) || limitReached());
      await drain.runOut(() => this.stopping.aborted || limitReached());
    }
    await drain.stop();
    cancelSweeps();
    return this.#summary();
  }

  /** Every task has started, and has worked through all that it has been given. */
  get atRest(): boolean {
    const serving = this.#spouts.every((spout) => spout.serving || spout.finished);
    return serving && [...this.#spouts, ...this.#bolts].every((task) => task.idle);
  }

  stats(): RunStats {
    const components = this.#components.map((component) => this.#statsOf(component));
    return { elapsedSecs: (this.#clock.now() - this.#startedMs) / 1000, components };
  }

  async #waitUntil(pollMs: number, condition: () => boolean): Promise<void> {
    for (let waitedMs = 0; !this.stopping.aborted && !condition(); waitedMs += pollMs) {
      await sleep(this.#clock, waitedMs < 1000 ? pollMs : SWEEP_MS);
    }
  }

  #watchLimits({ durationSecs = Number.POSITIVE_INFINITY, exitWhenIdleSecs }: RunLimits): () => boolean {
    const endMs = this.#clock.now() + durationSecs * 1000;
    let busyMs = this.#clock.now();
    let emitted = 0;
    return () => {
      const now = this.#clock.now();
      const before = emitted;
      emitted = this.#spouts.reduce((sum, spout) => sum + spout.counters.emitted, 0);
      const waiting = this.#spouts.some((spout) => spout.ledger.pending > 0 || !(spout.serving || spout.finished));
      if (waiting || emitted !== before) busyMs = now;
      const idleEnough = exitWhenIdleSecs !== undefined && busyMs < now && now - busyMs >= exitWhenIdleSecs * 1000;
      // An idle topology may still have untracked work queued, which the drain waits for.
      if (now >= endMs || idleEnough) this.drain();
      return this.stopping.aborted;
    };
  }

  #downstreamOf(spout: SpoutTask): Task[] {
    return this.#graph.reachableFrom(spout.component).flatMap(({ id }) => this.#tasks.get(id) ?? []);
  }

  #statsOf({ id, role }: ComponentSpec): ComponentStats {
    const tasks = this.#tasks.get(id) ?? [];
    const sum = (read: (task: Task) => number) => tasks.reduce((total, task) => total + read(task), 0);
    const count = (key: keyof Counters) => sum((task) => task.counters[key]);
    const latencies = tasks.flatMap((task) => task.latency.averageMs ?? []);
    return {
      id,
      role,
      tasks: tasks.length,
      emitted: count("emitted"),
      executed: count("executed"),
      acked: count("acked"),
      failed: count("failed"),
      pending: sum((task) => task.backlog),
      restarts: count("restarts"),
      ...(latencies.length > 0 && { latencyMs: latencies.reduce((total, ms) => total + ms) / latencies.length }),
    };
  }

  #summary(): RunSummary {
    const losses = [...this.#spouts, ...this.#bolts].flatMap((task) =>
      [...task.losses()]
        .filter(([count]) => count > 0)
        .map(([count, noun, what]) => `${task.name}: ${plural(count, noun)} ${what}`),
    );
    const error = this.#error;
    return { ...this.stats(), clean: !error && losses.length === 0, losses, ...(error && { error }) };
  }
}
