import { closeSync, rmSync } from "node:fs";
import type { LogSink } from "../../engine/log.ts";
import type { Orders, TaskFault } from "../../worker/orders.ts";
import { backoffMs } from "./backoff.ts";
import type { SupervisorConfig } from "./config.ts";
import { canFollow } from "./orders-for.ts";
import type { WorkerLogs } from "./worker-logs.ts";
import { WorkerProcess } from "./worker-process.ts";

/** A worker that has lasted this long is not part of a run of failures. */
const STEADY_MS = 30_000;

export interface SlotContext {
  readonly config: SupervisorConfig;
  readonly logs: WorkerLogs;
  readonly log: LogSink;
  changed(): void;
  faults(topologyId: string, port: number, faults: readonly TaskFault[]): void;
}

/** One port, and the worker on it. */
export class Slot {
  readonly port: number;
  worker: WorkerProcess | undefined;
  readonly #folder: string;
  readonly #context: SlotContext;
  /** Set once the worker has been told to stop: when to kill it. */
  #killAtMs: number | undefined;
  #silenced = false;
  #failures: { readonly orders: Orders; readonly count: number; readonly retryAtMs: number } | undefined;

  constructor(port: number, folder: string, context: SlotContext) {
    this.port = port;
    this.#folder = folder;
    this.#context = context;
    this.worker = WorkerProcess.adopt(folder);
    if (this.worker) this.#say(this.worker, "adopted");
    else rmSync(folder, { recursive: true, force: true });
  }

  /** Takes one step towards running `orders`, or nothing. No worker is started unless `canStart`. */
  tend(orders: Orders | undefined, canStart: boolean): void {
    if (this.worker) this.#watch(this.worker, orders);
    if (this.worker || orders === undefined || !canStart) return;
    if (this.#failures && !canFollow(this.#failures.orders, orders)) this.#failures = undefined;
    if (performance.now() >= (this.#failures?.retryAtMs ?? 0)) this.#start(orders);
  }

  #start(orders: Orders): void {
    const log = this.#context.logs.open(orders.topologyId, this.port);
    this.worker = WorkerProcess.start(this.#folder, orders, log, this.#context.changed);
    closeSync(log);
    this.#say(this.worker, "started");
  }

  #watch(worker: WorkerProcess, orders: Orders | undefined): void {
    const { config, faults } = this.#context;
    const { isRunning } = worker;
    if (worker.listen()) faults(worker.orders.topologyId, this.port, worker.beat?.errors ?? []);
    const nowMs = performance.now();
    if (!isRunning) this.#bury(worker);
    else if (this.#killAtMs !== undefined) {
      if (nowMs >= this.#killAtMs) worker.signal("SIGKILL");
    } else if (orders === undefined || !canFollow(worker.orders, orders)) {
      this.#killAtMs = nowMs + config.workerGraceMs;
      worker.signal("SIGTERM");
    } else if (nowMs - worker.heardMs > (worker.beat ? config.workerTimeoutMs : config.workerStartTimeoutMs)) {
      this.#silenced = true;
      worker.signal("SIGKILL");
    } else worker.follow(orders);
  }

  #bury(worker: WorkerProcess): void {
    if (this.#killAtMs === undefined) this.#mourn(worker);
    else this.#say(worker, "stopped");
    this.worker = undefined;
    this.#killAtMs = undefined;
    this.#silenced = false;
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #mourn(worker: WorkerProcess): void {
    const { config, logs, log, faults } = this.#context;
    const { orders, beat } = worker;
    const nowMs = performance.now();
    const count = nowMs - worker.sinceMs >= STEADY_MS ? 1 : (this.#failures?.count ?? 0) + 1;
    this.#failures = { orders, count, retryAtMs: nowMs + backoffMs(count) };
    const limit = `supervisor.worker.${beat ? "" : "start."}timeout.secs`;
    const how = this.#silenced ? `was killed for giving no beat within ${limit}` : (worker.end ?? "has ended");
    const cause = beat?.state === "failed" ? `\n${beat.errors.at(-1)?.message ?? ""}` : "";
    const message =
      `the worker of ${orders.topologyId} at ${config.host}:${this.port} ${how}. ` +
      `Its log is ${logs.pathOf(orders.topologyId, this.port)}.${cause}`;
    log({ level: "warn", message });
    faults(orders.topologyId, this.port, [{ component: undefined, task: undefined, message, timeMs: Date.now() }]);
  }

  #say({ orders, pid }: WorkerProcess, verb: string): void {
    const message = `${verb} the worker of ${orders.topologyId} on port ${this.port}, process ${pid}`;
    this.#context.log({ level: "info", message });
  }
}
