import { resolve } from "node:path";
import { Broker } from "../drpc/broker.ts";
import { checkCall } from "../drpc/error.ts";
import { functionOf, functionsOf } from "../drpc/functions.ts";
import { directRoute } from "../drpc/messages.ts";
import { reception } from "../drpc/reception.ts";
import { every, sleep } from "../engine/clock.ts";
import type { HostedCode } from "../engine/hosting.ts";
import type { LogRecord } from "../engine/log.ts";
import { Random } from "../engine/random.ts";
import type { RunSummary } from "../engine/summary.ts";
import { RunError } from "../local/run.ts";
import { stateFolderFor } from "../local/state-folder.ts";
import type { Config, Emitted, Fields } from "../topology/component.ts";
import { strayOption } from "../topology/definition.ts";
import { describe } from "../topology/describe.ts";
import { configOf, settingsOf } from "../topology/settings.ts";
import { type ComponentSpec, DEFAULT_STREAM } from "../topology/spec.ts";
import { suggest } from "../topology/suggest.ts";
import { type Loaded, loadTopology, type TopologySource } from "../worker/load.ts";
import { systemClock } from "../worker/system-clock.ts";
import { Worker } from "../worker/worker.ts";
import { withFailures } from "./failures.ts";
import { FakeClock } from "./fake-clock.ts";
import { Feeder } from "./feeder.ts";
import { type MetricTotals, totalsOf } from "./metric-totals.ts";
import { Trace } from "./trace.ts";

const POLL_MS = 1;

/** How `testTopology` sets a topology up, and which failures it injects. */
export interface TestOptions {
  readonly config?: Config;
  /** The children's working directory, as for `run`. */
  readonly resources?: string;
  /** Keeps state in this folder, where a later test finds it. Default: in memory, for this test alone. */
  readonly stateDir?: string;
  /** The spouts that run their own code. Those of DRPC and Trident always do. Every other one emits only what `feed` gives it. */
  readonly realSpouts?: readonly string[];
  /** Decides the injected failures, and where shuffled tuples go. Default 1. */
  readonly seed?: number;
  /** By bolt, the share of its tuples, from 0 to 1, that fail without reaching it. */
  readonly failures?: Readonly<Record<string, number>>;
  /** How often a fed tuple that fails is sent again. Default 0. */
  readonly replays?: number;
}

/** A running topology whose clock stands still. Tuples are given as objects, by field name. */
export interface TopologyTest {
  /** Emits tracked tuples from a spout, and resolves when all that follows from them has been processed. */
  feed(spout: string, tuples: Iterable<Emitted<Fields>>, options?: { readonly stream?: string }): Promise<void>;
  /** Calls a DRPC function, with no port. Rejects with a `DrpcError`. Its timeout is on the clock that `advance` moves. */
  drpc(name: string, args?: string): Promise<string>;
  /** Moves the clock on. Each tick and timeout that falls due is processed before the next. */
  advance(ms: number): Promise<void>;
  /** Waits in real time, for what a real spout or an async child does by itself. Rejects after 10 s by default. */
  until(condition: () => boolean, options?: { readonly timeoutMs?: number }): Promise<void>;
  emitted(component: string, stream?: string): Fields[];
  /** For a spout, its tuples whose trees were acked; for a bolt, the inputs that it acked. */
  acked(component: string): Fields[];
  failed(component: string): Fields[];
  /** A component's own metrics by name: counters and gauges summed over its tasks, and of a histogram its count and sum. */
  metrics(component: string): MetricTotals;
  readonly logs: readonly LogRecord[];
  /** Drains the topology, with the clock at its real speed, and ends the children. Always call it. */
  stop(): Promise<RunSummary>;
}

/** Starts a topology for a test. This and each method reject with a `RunError` if an error stops the run. */
export async function testTopology(source: TopologySource, options: TestOptions = {}): Promise<TopologyTest> {
  const stray = strayOption(options, ["config", "resources", "stateDir", "realSpouts", "seed", "failures", "replays"]);
  if (stray) throw new TypeError(`testTopology ${stray}`);
  const loaded = await loadTopology(source, { config: options.config });
  let test: Test;
  try {
    test = new Test(loaded, options);
  } catch (error) {
    loaded.release();
    throw error;
  }
  await test.comeToRest();
  return test;
}

class Test implements TopologyTest {
  readonly logs: LogRecord[] = [];
  readonly #components: readonly ComponentSpec[];
  readonly #clock = new FakeClock();
  readonly #traces = new Map<string, Trace>();
  readonly #feeders = new Map<string, Feeder>();
  readonly #broker: Broker;
  readonly #worker: Worker;
  readonly #summary: Promise<RunSummary>;
  #ended = false;

  constructor({ blueprint, defaultResources, release }: Loaded, options: TestOptions) {
    const { realSpouts = [], seed = 1, failures = {}, replays = 0 } = options;
    this.#components = blueprint.spec.components;
    for (const id of realSpouts) this.#find(id, "spout");
    for (const [id, rate] of Object.entries(failures)) {
      this.#find(id, "bolt");
      if (!(rate >= 0 && rate <= 1))
        throw new RangeError(`the failure rate of "${id}" is ${describe(rate)}. It must be from 0 to 1.`);
    }
    for (const component of this.#components) {
      const { id, role } = component;
      this.#traces.set(id, new Trace());
      if (role === "spout" && !realSpouts.includes(id) && !functionOf(component) && !component.config["shamal.trident"])
        this.#feeders.set(id, new Feeder(replays));
    }
    const intercept = (id: string, code: HostedCode) => {
      if (code.role === "spout") return this.#feeders.get(id)?.code ?? code;
      return Object.hasOwn(failures, id) ? withFailures(id, code, seed, failures[id] as number) : code;
    };
    this.#broker = new Broker(this.#clock, settingsOf(configOf(blueprint.spec)), functionsOf(blueprint.spec));
    this.#worker = new Worker(blueprint, {
      drpc: () => [directRoute(reception(this.#broker))],
      resources: resolve(options.resources ?? defaultResources),
      intercept,
      state: options.stateDir === undefined ? undefined : stateFolderFor(blueprint.spec, options.stateDir),
      timeline: this.#clock,
      random: new Random([seed]),
      log: (record) => this.logs.push(record),
      observe: ({ id }) => this.#traceOf(id).observer(),
    });
    this.#summary = this.#worker.run().finally(() => {
      this.#ended = true;
      this.#broker.close();
      release();
    });
  }

  async feed(
    spout: string,
    tuples: Iterable<Emitted<Fields>>,
    { stream }: { readonly stream?: string } = {},
  ): Promise<void> {
    const feeder = this.#feeders.get(this.#find(spout, "spout").id);
    if (!feeder) throw new Error(`spout "${spout}" runs its own code, so it cannot be fed.`);
    if (typeof tuples !== "object" || tuples === null || !(Symbol.iterator in tuples))
      throw new TypeError(`feed was given ${describe(tuples)}. It takes a list of tuples, even for one.`);
    if (this.#worker.engine.stopping.aborted)
      await this.stop().then(() => Promise.reject(new Error("the test has been stopped.")));
    feeder.give(tuples, stream);
    await this.comeToRest();
  }

  async drpc(name: string, args = ""): Promise<string> {
    checkCall(name, args);
    return this.#broker.execute(name, args);
  }

  async advance(ms: number): Promise<void> {
    if (!(ms >= 0 && Number.isFinite(ms)))
      throw new RangeError(`advance was given ${describe(ms)}. It takes milliseconds, 0 or more.`);
    const limitMs = this.#clock.now() + ms;
    while (this.#clock.stepTowards(limitMs)) if (!this.#atRest) await this.comeToRest();
  }

  async until(condition: () => boolean, { timeoutMs = 10_000 } = {}): Promise<void> {
    const deadlineMs = systemClock.now() + timeoutMs;
    await this.#poll(() => condition() || systemClock.now() > deadlineMs);
    if (condition()) return;
    throw new Error(
      this.#ended ? `the run ended before ${condition}` : `${condition} was still false after ${timeoutMs} ms`,
    );
  }

  emitted(component: string, stream = DEFAULT_STREAM): Fields[] {
    const streams = this.#find(component).streams.map(({ id }) => id);
    if (!streams.includes(stream))
      throw new Error(`"${component}" has no stream "${stream}". ${suggest(stream, streams)}`);
    return [...(this.#traceOf(component).byStream.get(stream) ?? [])];
  }

  acked(component: string): Fields[] {
    return [...this.#traceOf(component).acked];
  }

  failed(component: string): Fields[] {
    return [...this.#traceOf(component).failed];
  }

  metrics(component: string): MetricTotals {
    const { id } = this.#find(component);
    const tasks = this.#worker.engine.insight.figures().filter((task) => task.component === id);
    return totalsOf(tasks.flatMap(({ metrics }) => metrics));
  }

  async stop(): Promise<RunSummary> {
    this.#worker.engine.drain();
    const offsetMs = this.#clock.now() - systemClock.now();
    const cancel = every(systemClock, 10 * POLL_MS, () => {
      while (this.#clock.stepTowards(systemClock.now() + offsetMs));
    });
    const summary = await this.#summary.finally(cancel);
    if (summary.error) throw new RunError(summary, summary.error);
    return summary;
  }

  comeToRest(): Promise<void> {
    return this.#poll(() => this.#atRest);
  }

  get #atRest(): boolean {
    return [...this.#feeders.values()].every((feeder) => feeder.idle) && this.#worker.engine.atRest;
  }

  async #poll(condition: () => boolean): Promise<void> {
    const { stopping } = this.#worker.engine;
    while (!this.#ended && !stopping.aborted && !condition()) await sleep(systemClock, POLL_MS);
    if (this.#ended || stopping.aborted) await this.stop();
  }

  #traceOf(id: string): Trace {
    return this.#traces.get(this.#find(id).id) as Trace;
  }

  #find(id: string, role?: ComponentSpec["role"]): ComponentSpec {
    const fitting = this.#components.filter((component) => role === undefined || component.role === role);
    const component = fitting.find((each) => each.id === id);
    if (component) return component;
    const ids = fitting.map((each) => each.id);
    throw new Error(`there is no ${role ?? "component"} ${describe(id)}. ${suggest(id, ids)}`);
  }
}
