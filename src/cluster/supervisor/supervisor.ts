import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { LogSink } from "../../engine/log.ts";
import type { Orders } from "../../worker/orders.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import { Bell } from "../store/bell.ts";
import { ignoring } from "../store/store.ts";
import { together } from "../together.ts";
import type { SupervisorConfig } from "./config.ts";
import { type Duties, readDuties } from "./duties.ts";
import { foldersIn } from "./folders.ts";
import { Home } from "./home.ts";
import { contend, ordersFor } from "./orders-for.ts";
import { Relay } from "./relay.ts";
import { Releases } from "./releases.ts";
import { Slot, type SlotContext } from "./slot.ts";
import { WorkerLogs } from "./worker-logs.ts";

const TEND_MS = 200;
const REREAD_MS = 10_000;
const TIDY_MS = 10_000;
const STOP_POLL_MS = 20;
/** The port of an error that no worker had. */
const NO_PORT = 0;

/** Makes this machine's workers match the cluster's assignments. Without ZooKeeper, it keeps to what it last read. */
export class Supervisor {
  readonly #config: SupervisorConfig;
  readonly #state: ClusterState;
  readonly #log: LogSink;
  readonly #home: Home;
  readonly #logs: WorkerLogs;
  readonly #relay: Relay;
  readonly #releases: Releases;
  readonly #slots: readonly Slot[];
  readonly #bells = { read: new Bell(), tend: new Bell(), relay: new Bell() };
  /** Undefined until ZooKeeper has first answered. */
  #duties: Duties | undefined;
  /** Stands for the duties until then: each adopted worker's own orders. */
  readonly #inherited: ReadonlyMap<number, Orders | undefined>;

  /** Locks the local folder, and adopts the workers that an earlier supervisor left. */
  constructor(config: SupervisorConfig, state: ClusterState, log: LogSink) {
    this.#config = config;
    this.#state = state;
    this.#log = log;
    this.#home = new Home(config.localDir);
    this.#logs = new WorkerLogs(config.logDir, config.logLimits);
    this.#relay = new Relay(state, this.#home.id, config.host);
    const changed = this.#bells.tend.ring;
    const failed = (topologyId: string, error: string) => this.#preparationFailed(topologyId, error);
    this.#releases = new Releases(this.#home.code, { state, access: config.access, log }, { changed, failed });
    const context: SlotContext = { config, logs: this.#logs, log, changed, faults: this.#relay.note.bind(this.#relay) };
    const ports = new Set([...config.slots, ...foldersIn(this.#home.workers).map(Number).filter(Number.isInteger)]);
    this.#slots = [...ports].map((port) => new Slot(port, join(this.#home.workers, String(port)), context));
    this.#inherited = new Map(this.#slots.map(({ port, worker }) => [port, worker?.orders]));
  }

  /** Runs until `signal` aborts, and leaves the workers running. */
  async run(signal: AbortSignal): Promise<void> {
    const { host, slots, tags, relayEveryMs } = this.#config;
    const { supervisors, storms, assignments } = this.#state;
    const { read, tend, relay } = this.#bells;
    const { id, register } = this.#home;
    const watches = [storms.watch(read.ring), assignments.watch(read.ring)];
    this.#log({ level: "info", message: `supervisor ${id} on ${host} offers ports ${slots.join(", ") || "(none)"}` });
    try {
      await together(signal, [
        (stop) =>
          supervisors.announce(id, { host, slots, tags, startedMs: Date.now(), remembered: register.entries }, stop),
        repeat(() => this.#read(), read, REREAD_MS),
        repeat(async () => this.#tend(), tend, TEND_MS),
        repeat(() => this.#send(), relay, relayEveryMs),
        repeat(() => this.#tidy(), new Bell(), TIDY_MS),
      ]);
    } finally {
      for (const unwatch of watches) unwatch();
      this.#releases.abort();
      while (this.#releases.isBusy) await delay(STOP_POLL_MS);
    }
  }

  /** For after `run`. */
  async stopWorkers(): Promise<void> {
    while (this.#slots.some(({ worker }) => worker)) {
      for (const slot of this.#slots) slot.tend(undefined, false);
      await delay(STOP_POLL_MS);
    }
  }

  /** Unlocks the local folder. */
  close(): void {
    this.#home.release();
  }

  async #read(): Promise<void> {
    const duties = await readDuties(this.#state, this.#home.id);
    for (const duty of duties.byPort.values()) this.#home.register.note(duty);
    this.#duties = duties;
    this.#bells.tend.ring();
  }

  #tend(): void {
    const [duties, releases] = [this.#duties, this.#releases];
    if (duties === undefined) {
      for (const slot of this.#slots) slot.tend(this.#inherited.get(slot.port), true);
      return;
    }
    releases.tend(
      duties.needs,
      this.#slots.flatMap(({ worker }) => worker?.orders.resources ?? []),
    );
    for (const slot of this.#slots) {
      const duty = this.#config.slots.includes(slot.port) ? duties.byPort.get(slot.port) : undefined;
      const id = duty?.assignment.release.id ?? "";
      const orders = duty && ordersFor(duty, slot.port, releases.resourcesOf(id), this.#config);
      const isContested = this.#slots.some(({ worker }) => worker && orders && contend(worker.orders, orders));
      slot.tend(orders, releases.isReady(id) && !isContested);
    }
  }

  async #send(): Promise<void> {
    if (this.#duties === undefined) return;
    const beats = this.#slots.flatMap(({ port, worker }) =>
      worker?.beat ? [{ topologyId: worker.orders.topologyId, port, beat: worker.beat }] : [],
    );
    await this.#relay.send({ beats, preparations: this.#releases.reports(), topologyIds: this.#duties.topologyIds });
  }

  async #tidy(): Promise<void> {
    if (this.#duties === undefined) return;
    // Such as a full disk, or a file that somebody removes meanwhile. Neither is worth the workers' supervision.
    await this.#logs
      .tidy(this.#duties.topologyIds, this.#config.keepLogsMs)
      .catch(({ message }: Error) =>
        this.#log({ level: "warn", message: `cannot tidy the workers' logs: ${message}` }),
      );
  }

  #preparationFailed(topologyId: string, error: string): void {
    const message = `${topologyId} cannot be prepared on ${this.#config.host}: ${error}`;
    this.#log({ level: "error", message });
    this.#relay.note(topologyId, NO_PORT, [{ component: undefined, task: undefined, message, timeMs: Date.now() }]);
    this.#bells.relay.ring();
  }
}

function repeat(round: () => Promise<void>, bell: Bell, everyMs: number): (signal: AbortSignal) => Promise<void> {
  return (signal) => bell.repeat(() => round().catch(ignoring("unreachable")), everyMs, signal);
}
