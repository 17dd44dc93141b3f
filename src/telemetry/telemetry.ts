import { type Clock, every, within } from "../engine/clock.ts";
import { describeError, ExplainedError, TaskError } from "../engine/errors.ts";
import type { Insight } from "../engine/insight/insight.ts";
import type { LogSink } from "../engine/log.ts";
import { TaskLog } from "../engine/task-log.ts";
import { launchOf } from "../multilang/launch.ts";
import { provideLibraries } from "../multilang/libraries.ts";
import { Nursery } from "../multilang/nursery.ts";
import { type ConsumerSpec, consumersOf } from "../topology/consumers.ts";
import type { Hooks } from "../topology/hooks.ts";
import { configOf, plainConfig, type Settings, settingsOf } from "../topology/settings.ts";
import type { TopologySpec } from "../topology/spec.ts";
import { layOutTasks } from "../topology/task-layout.ts";
import { callHook } from "./call-hook.ts";
import { CommandConsumer } from "./command-consumer.ts";
import { type Consumer, hookConsumer, logConsumer } from "./consumer.ts";
import { openOtlpLink } from "./otlp-link.ts";
import { Reporter } from "./reporter.ts";
import { SpanExport } from "./span-export.ts";
import { attachHooks } from "./task-hooks.ts";

const HOOK_PATIENCE_SECS = 10;

export interface TelemetryOptions {
  /** With its secrets resolved. */
  readonly spec: TopologySpec;
  readonly hooks: readonly Hooks[];
  readonly insight: Insight;
  readonly resources: string;
  readonly clock: Clock;
  /** The time of periods and latencies, which a test may hold still. */
  readonly timeline: Clock;
  readonly log: LogSink;
}

/** What one worker tells others of its tasks: hooks, metrics consumers and the export of traces. */
export class Telemetry {
  readonly #options: TelemetryOptions;
  readonly #settings: Settings;
  readonly #log: TaskLog;
  #spans: SpanExport | undefined;
  /** Run in reverse order. */
  readonly #closers: (() => Promise<unknown>)[] = [];

  constructor(options: TelemetryOptions) {
    this.#options = options;
    this.#settings = settingsOf(options.spec.config);
    this.#log = new TaskLog(options.log, options.clock, undefined, undefined);
  }

  /** Call it before the tasks start. Rejects with what stops the run. */
  async start(signal: AbortSignal): Promise<void> {
    const { hooks, insight, timeline } = this.#options;
    const consumers = hooks.filter(({ metrics }) => metrics).map((each) => hookConsumer(each, this.#log));
    for (const spec of consumersOf(this.#settings)) consumers.push(await this.#consumerOf(spec, signal));
    await this.#exportSpans();
    for (const each of hooks) for (const task of insight.tasks) attachHooks(each, task, timeline);
    await this.#tellHooks("start");
    this.#closers.push(() => this.#tellHooks("shutdown"));
    if (consumers.length > 0) this.#report(consumers);
  }

  async close(): Promise<void> {
    // A worker that has been told to stop has only seconds, so a slow collector must not use them up.
    const flushed = this.#spans?.close();
    for (const close of this.#closers.splice(0).reverse()) await close();
    await flushed;
  }

  async #consumerOf({ command, ...filter }: ConsumerSpec, signal: AbortSignal): Promise<Consumer> {
    if (!command) return logConsumer(filter);
    const { resources, clock } = this.#options;
    const launch = launchOf({ command, env: {} }, resources, this.#settings);
    const nursery = new Nursery();
    const installing = provideLibraries({ launch, nursery, clock, log: this.#log, signal }, this.#settings, resources);
    Object.assign(launch.env, await installing.finally(() => nursery.close()));
    return new CommandConsumer(filter, launch, clock, this.#log);
  }

  #report(consumers: readonly Consumer[]): void {
    const { spec, insight, timeline } = this.#options;
    const reporter = new Reporter(spec.name, insight, consumers, timeline);
    const periodMs = this.#settings["topology.builtin.metrics.bucket.size.secs"] * 1000;
    const cancel = every(timeline, periodMs, () => void reporter.report());
    this.#closers.push(async () => {
      cancel();
      await this.#await("metrics", reporter.report());
      await Promise.all(consumers.map((consumer) => consumer.close?.()));
    });
  }

  async #exportSpans(): Promise<void> {
    const { spec, insight, clock } = this.#options;
    const [endpoint, { tracer }] = [this.#settings["shamal.trace.otlp.endpoint"], insight];
    if (endpoint === null || !tracer) return;
    const link = await openOtlpLink(endpoint, spec.name).catch((cause) => {
      const reason = cause instanceof ExplainedError ? cause.message : `it failed: ${describeError(cause)}`;
      throw new TaskError(`shamal.trace.otlp.endpoint asks for the export of traces, and ${reason}`, { cause });
    });
    const components = new Map(
      [...layOutTasks(spec)].flatMap(([id, tasks]) => tasks.map((task) => [task, id] as const)),
    );
    const messageTimeoutMs = this.#settings["topology.message.timeout.secs"] * 1000;
    this.#spans = new SpanExport({ link, tracer, components, messageTimeoutMs, clock, log: this.#log });
  }

  async #tellHooks(name: "start" | "shutdown"): Promise<void> {
    const { spec, hooks, insight } = this.#options;
    const tasks = insight.tasks.map(({ component, id }) => ({ component: component.id, task: id }));
    const worker = { topology: spec.name, tasks, config: plainConfig(configOf(spec)), log: this.#log };
    for (const each of hooks) await this.#await(name, callHook(each, name, worker, this.#log));
  }

  async #await(name: string, call: Promise<unknown> | undefined): Promise<void> {
    if (!call || (await within(this.#options.clock, HOOK_PATIENCE_SECS * 1000, call))) return;
    this.#log.warn(`the hook "${name}" was not done after ${HOOK_PATIENCE_SECS} s, and the worker goes on without it`);
  }
}
