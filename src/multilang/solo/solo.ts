import { type Clock, sleep } from "../../engine/clock.ts";
import { plural } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { noDrpc, noPrograms } from "../../engine/hosting.ts";
import { countOf } from "../../engine/insight/histogram.ts";
import { Meter } from "../../engine/insight/meter.ts";
import { TaskMetrics } from "../../engine/insight/task-metrics.ts";
import type { LogSink } from "../../engine/log.ts";
import { Outlet, Outlets } from "../../engine/outlet.ts";
import { TaskLog } from "../../engine/task-log.ts";
import { Resolver } from "../../secrets/resolve.ts";
import { MemoryStore } from "../../state/memory-store.ts";
import { settingsOf } from "../../topology/settings.ts";
import type { ConfigSpec } from "../../topology/spec.ts";
import { admit } from "../../values/admit.ts";
import type { Exact, Values } from "../../values/value.ts";
import type { ConversationOptions } from "../conversation.ts";
import { withDebugger } from "../debugger.ts";
import { placeIn } from "../handshake.ts";
import { launchOf } from "../launch.ts";
import { Nursery } from "../nursery.ts";
import type { Header } from "./recording.ts";

const POLL_MS = 1;

/** What a child did. An input is known by its number, from 1. */
export type SoloEvent =
  | {
      readonly event: "emit";
      readonly values: Values;
      readonly stream: string;
      readonly task: number | undefined;
      readonly anchors?: readonly number[];
      readonly id?: Exact | undefined;
    }
  | { readonly event: "ack" | "fail"; readonly input: number; readonly values: Values };

export interface SoloOptions {
  readonly child: Header;
  /** Overrides the settings in the child's config. */
  readonly overrides: ConfigSpec;
  readonly clock: Clock;
  readonly log: LogSink;
  /** Aborting it closes the child. */
  readonly signal: AbortSignal;
  report(event: SoloEvent): void;
}

/** Stands in for the engine around a single child, which gets the same treatment as in a topology but no restart. */
export class Solo {
  readonly context: HostContext;
  readonly conversation: ConversationOptions;
  /** Why the child ended, or the run was aborted. */
  failure: { readonly error: unknown } | undefined;
  readonly #stop = new AbortController();
  readonly #crashed = new AbortController();
  readonly #place: ReturnType<typeof placeIn>;
  readonly #outlets: Outlets | undefined;

  constructor({ child: written, overrides, clock, log: sink, signal }: SoloOptions) {
    const child = withSecrets(written);
    const settings = settingsOf({ ...(child.conf as ConfigSpec), ...overrides });
    this.#place = placeIn(child.context);
    const { componentId, taskId, taskIndex, taskCount, tasksOf, outputs } = this.#place;
    const outletOf = ([stream, fields]: [string, readonly string[]]) =>
      new Outlet({ component: componentId, stream, task: taskId, fields }, settings["shamal.value.max.depth"]);
    this.#outlets = outputs && new Outlets(Object.entries(outputs).map(outletOf));
    const log = new TaskLog(sink, clock, componentId, taskId);
    const abort = (error: unknown) => {
      this.failure ??= { error };
      this.#crashed.abort();
      this.#stop.abort();
    };
    const shared = { settings, clock, log, metrics: new TaskMetrics(log), abort };
    const task = { componentId, taskId, taskIndex, taskCount, tasksOf, config: {}, resources: child.cwd };
    const openTable = (table: string) => memory.open({ topology: "", table });
    const memory = new MemoryStore();
    this.context = {
      ...shared,
      ...task,
      topologyId: "solo",
      openTable,
      openDrpc: noDrpc,
      createProgram: noPrograms,
      inputs: [],
      meter: new Meter(),
      timeline: clock,
      hasInputEnded: () => false,
      now: () => clock.now(),
      signal: this.#crashed.signal,
      crash: abort,
    };
    const launch = withDebugger(launchOf({ command: child.command, env: child.env }, child.cwd, settings));
    const introduction = { conf: child.conf, context: child.context };
    this.conversation = { ...shared, launch, introduction, nursery: new Nursery() };
    if (signal.aborted) this.#stop.abort();
    signal.addEventListener("abort", () => this.#stop.abort());
  }

  get stopped(): boolean {
    return this.#stop.signal.aborted;
  }

  stop(): void {
    this.#stop.abort();
  }

  /** Call it once the child has gone. It logs the child's metrics, which nothing else would show. */
  close(): Promise<void> {
    const { log, metrics } = this.context;
    for (const { kind, name, value } of metrics.read()) {
      const text = typeof value === "number" ? value : `${plural(countOf(value), "value")}, with a sum of ${value.sum}`;
      log.info(`${kind} ${JSON.stringify(name)}: ${text}`);
    }
    return this.conversation.nursery.close();
  }

  admit(values: readonly unknown[]): Values {
    return admit(values, this.context.settings["shamal.value.max.depth"]);
  }

  /** Refuses what a run would, if the child's outputs are declared. */
  admitEmit(values: readonly unknown[], stream: string | undefined): Values {
    return this.#outlets ? this.#outlets.get(stream, values).admit(values) : this.admit(values);
  }

  /** The task ids for a child that asks: the first task of each subscriber that its handshake named. */
  routeOf(stream: string, task: number | undefined): readonly number[] {
    return task === undefined
      ? this.#place.subscribersOf(stream).flatMap((id) => this.#place.tasksOf(id).slice(0, 1))
      : [task];
  }

  /** Undefined if the run stops first. */
  unlessStopped<T>(promise: Promise<T>): Promise<T | undefined> {
    const { signal } = this.#stop;
    return new Promise((resolve, reject) => {
      const giveUp = () => resolve(undefined);
      if (signal.aborted) giveUp();
      signal.addEventListener("abort", giveUp);
      promise.finally(() => signal.removeEventListener("abort", giveUp)).then(resolve, reject);
    });
  }

  /** Each item of each chunk, until the run stops. */
  async *each<T>(chunks: AsyncIterable<readonly T[]>): AsyncGenerator<T> {
    const iterator = chunks[Symbol.asyncIterator]();
    for (
      let next = await this.unlessStopped(iterator.next());
      next && !next.done;
      next = await this.unlessStopped(iterator.next())
    ) {
      for (const item of next.value) if (!this.stopped) yield item;
    }
  }

  async until(condition: () => boolean): Promise<void> {
    while (!this.stopped && !condition()) await sleep(this.context.clock, POLL_MS);
  }
}

function withSecrets(child: Header): Header {
  const secrets = new Resolver();
  const conf = secrets.section("config", child.conf as ConfigSpec);
  const env = secrets.section("env", child.env ?? {});
  if (secrets.error) throw secrets.error;
  return { ...child, conf, env };
}
