import type { Settings } from "../topology/settings.ts";
import type { ComponentSpec } from "../topology/spec.ts";
import { type Cancel, type Clock, within } from "./clock.ts";
import { describeError, ExplainedError, plural, StartError, TaskError } from "./errors.ts";
import type { HostContext, Services } from "./hosting.ts";
import type { Receiver, Sender } from "./inbox.ts";
import { Meter } from "./insight/meter.ts";
import type { TaskMetrics } from "./insight/task-metrics.ts";
import type { Tracer } from "./insight/tracer.ts";
import { Latency } from "./latency.ts";
import { allOf, debugObserver, type Observer } from "./observer.ts";
import type { Outlets } from "./outlet.ts";
import type { Random } from "./random.ts";
import { type Runnable, type Scheduler, Slot } from "./scheduler.ts";
import type { TaskLog } from "./task-log.ts";

/** Native code that has never started gets this many tries before the run gives up. */
const FIRST_START_ATTEMPTS = 3;
const MIN_CLOSE_SECS = 10;

export interface TaskSetup {
  readonly component: ComponentSpec;
  readonly outlets: Outlets;
  readonly scheduler: Scheduler;
  readonly random: Random;
  readonly context: Omit<HostContext, "signal" | "crash" | "abort" | keyof Services | "inputs" | "meter">;
  readonly services: Services;
  readonly observer?: Observer | undefined;
  readonly tracer?: Tracer | undefined;
  abort(error: Error): void;
}

class Counters {
  emitted = 0;
  executed = 0;
  acked = 0;
  failed = 0;
  restarts = 0;
  /** Untracked tuples that a fault cost. Nothing will replay them. */
  lost = 0;
}

/** What spout and bolt tasks share: one instance of the component at a time, restarts, and back pressure. */
export abstract class Task<Instance = unknown> implements Runnable, Sender {
  readonly id: number;
  readonly component: ComponentSpec;
  readonly settings: Settings;
  readonly log: TaskLog;
  readonly outlets: Outlets;
  readonly random: Random;
  readonly tracer: Tracer | undefined;
  readonly metrics: TaskMetrics;
  readonly meter = new Meter();
  /** All that watch it, as one. */
  observer: Observer | undefined = undefined;
  readonly counters = new Counters();
  readonly latency = new Latency();
  state: "waiting" | "starting" | "running" | "stopping" | "stopped" = "waiting";
  /** Whether any instance has got through its start-up. */
  proven = false;
  /** Counts instances, so that a late call from a replaced one can be told apart. */
  generation = 0;
  protected readonly clock: Clock;
  protected readonly scheduler: Scheduler;
  protected instance: Instance | undefined;
  protected blockedBy = 0;
  protected readonly downstream: Receiver[] = [];
  readonly #setup: TaskSetup;
  readonly #slot = new Slot(this);
  readonly #observers = new Set<Observer>();
  #lifetime = new AbortController();
  #room: { promise: Promise<void>; resolve(): void } | undefined;
  #cancelRestart: Cancel | undefined;
  #backoffMs = 0;
  #runningSinceMs = 0;
  readonly #disposals = new Set<Promise<void>>();

  constructor(setup: TaskSetup) {
    this.#setup = setup;
    this.id = setup.context.taskId;
    this.component = setup.component;
    this.settings = setup.context.settings;
    this.log = setup.context.log;
    this.clock = setup.context.clock;
    this.outlets = setup.outlets;
    this.random = setup.random;
    this.scheduler = setup.scheduler;
    this.metrics = setup.context.metrics;
    this.tracer = setup.tracer;
    this.log.onError = (message) => this.erred(message);
    if (setup.observer) this.observe(setup.observer);
    if (this.settings["topology.debug"]) this.observe(debugObserver(this.log));
  }

  abstract step(quantum: number): number;
  abstract flush(): void;
  /** Nothing is queued for it or under way in it. */
  abstract get idle(): boolean;
  /** A spout's pending trees, or a bolt's queued tuples. */
  abstract get backlog(): number;
  /** For how long, after the last movement, a drain should wait for work that this task may still hand back. */
  abstract get lingerMs(): number;
  /** Ends whatever could keep a drain going for ever. */
  abstract cutOff(): void;
  /** Each kind of loss, in the parts of a sentence. */
  abstract losses(): Iterable<readonly [count: number, noun: string, what: string]>;
  protected abstract create(context: HostContext): Instance;
  protected abstract open(instance: Instance): void | Promise<void>;
  protected abstract close(instance: Instance): void | Promise<void>;
  protected abstract get wantsRestart(): boolean;

  /** Whether an async call of the user's code is under way. */
  get awaiting(): boolean {
    return false;
  }

  get name(): string {
    return `${this.component.id} (task ${this.id})`;
  }

  readonly wake = (): void => this.scheduler.wake(this.#slot);

  /** Returns the way to undo it. */
  observe(observer: Observer): Cancel {
    this.observer = allOf([...this.#observers.add(observer)]);
    return () => {
      this.#observers.delete(observer);
      this.observer = allOf([...this.#observers]);
    };
  }

  /** Called many times a second, with the time since the last call. */
  pulse(ms: number): void {
    if (this.blockedBy > 0) this.meter.blockedMs += ms;
  }

  protected erred(message: string): void {
    this.observer?.erred?.(message);
  }

  feed(receiver: Receiver): void {
    this.downstream.push(receiver);
    receiver.addSender(this);
  }

  block(): void {
    this.blockedBy++;
  }

  unblock(): void {
    if (--this.blockedBy > 0) return;
    this.wake();
    this.#room?.resolve();
    this.#room = undefined;
  }

  get overloaded(): boolean {
    return this.blockedBy > 0 && this.downstream.some((receiver) => receiver.overloaded);
  }

  ready(): Promise<void> {
    if (this.blockedBy === 0) return Promise.resolve();
    if (!this.#room) {
      let resolve = () => {};
      const promise = new Promise<void>((settle) => {
        resolve = settle;
      });
      this.#room = { promise, resolve };
    }
    return this.#room.promise;
  }

  async start(): Promise<void> {
    const generation = ++this.generation;
    this.state = "starting";
    this.#lifetime = new AbortController();
    const crash = (error: unknown, cured?: boolean) => this.crash(generation, error, cured);
    const abort = (error: unknown) => this.#abort("stopped the run", error);
    const openTable: HostContext["openTable"] = (name, store) => this.#setup.services.openTable(context, name, store);
    const openDrpc = () => this.#setup.services.openDrpc(context);
    const createProgram: HostContext["createProgram"] = (...given) =>
      this.#setup.services.createProgram(context, ...given);
    const services = { openTable, openDrpc, createProgram };
    const [{ inputs }, { signal }] = [this.component, this.#lifetime];
    const context: HostContext = {
      ...this.#setup.context,
      inputs,
      meter: this.meter,
      signal,
      crash,
      abort,
      ...services,
    };
    try {
      this.instance = this.create(context);
      await this.open(this.instance);
    } catch (error) {
      crash(error);
    }
    if (generation !== this.generation) return;
    this.state = "running";
    this.#runningSinceMs = this.clock.now();
    this.wake();
  }

  async stop(): Promise<void> {
    this.#cancelRestart?.();
    const { instance } = this;
    if (this.state === "running") {
      this.state = "stopping";
      await this.#close(instance as Instance).catch((error) => this.#abort("failed while closing", error));
      this.instance = undefined;
    }
    this.#dispose();
    this.state = "stopped";
    await Promise.all(this.#disposals);
    this.log.reportDropped();
  }

  protected crash(generation: number, error: unknown, cured = false): void {
    if (generation !== this.generation || this.state === "stopping") return;
    const ranMs = this.state === "running" ? this.clock.now() - this.#runningSinceMs : 0;
    this.#dispose();
    this.state = "waiting";
    if (!this.proven && (error instanceof StartError || this.counters.restarts + 1 >= FIRST_START_ATTEMPTS)) {
      this.#abort("could not start", error);
    } else if (this.wantsRestart) {
      this.#scheduleRestart(error, cured ? Number.POSITIVE_INFINITY : ranMs);
    } else {
      this.log.error(describeError(error));
    }
  }

  #scheduleRestart(error: unknown, ranMs: number): void {
    const doubled = (2 * this.#backoffMs) / 2 ** (ranMs / 1000);
    const least = this.settings["shamal.restart.backoff.ms"];
    this.#backoffMs = Math.round(Math.min(Math.max(doubled, least), this.settings["shamal.restart.backoff.max.ms"]));
    this.log.error(`${describeError(error)}\nrestarting in ${this.#backoffMs} ms`);
    this.#cancelRestart = this.clock.after(this.#backoffMs, () => {
      if (!this.wantsRestart) return;
      this.counters.restarts++;
      void this.start();
    });
  }

  /** Disowns the instance at once, and lets it release what it holds in its own time. */
  #dispose(): void {
    const { instance } = this;
    this.generation++;
    this.instance = undefined;
    this.#lifetime.abort();
    if (instance === undefined) return;
    const disposal = this.#close(instance)
      .catch((error) => this.log.debug(`while closing after a failure: ${describeError(error)}`))
      .finally(() => this.#disposals.delete(disposal));
    this.#disposals.add(disposal);
  }

  async #close(instance: Instance): Promise<void> {
    const secs = Math.max(this.settings["topology.message.timeout.secs"], MIN_CLOSE_SECS);
    // A child is always ended, by signals if need be.
    if (this.component.shell) return this.close(instance);
    if (await within(this.clock, secs * 1000, Promise.resolve(this.close(instance)))) return;
    throw new ExplainedError(`it was not done after ${plural(secs, "second")} (topology.message.timeout.secs)`);
  }

  #abort(what: string, cause: unknown): void {
    this.#setup.abort(new TaskError(`${this.name} ${what}: ${describeError(cause)}`, { cause }));
  }
}

export function isPromise(result: unknown): result is Promise<unknown> {
  return result !== undefined && typeof (result as Partial<Promise<unknown>> | null)?.then === "function";
}
