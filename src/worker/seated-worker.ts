import { watch } from "node:fs";
import process from "node:process";
import { every } from "../engine/clock.ts";
import type { Engine } from "../engine/engine.ts";
import { StartError } from "../engine/errors.ts";
import { LOG_LEVELS, type LogRecord, type LogSink } from "../engine/log.ts";
import type { QueryOf, Topic } from "../observe/inquiry.ts";
import { mask } from "../secrets/mask.ts";
import type { StoreKinds } from "../state/store-kind.ts";
import { reception } from "../transport/member.ts";
import { Mesh } from "../transport/mesh.ts";
import type { Seat } from "../transport/roster.ts";
import { tcpDial, tcpListen } from "../transport/tcp.ts";
import { shorten } from "../values/json-encode.ts";
import { orderedRoutes } from "./drpc-host.ts";
import { blueprintFor } from "./ordered-code.ts";
import { type Beat, ORDERS_FILE, type Orders, readOrders, type TaskFault, writeBeat } from "./orders.ts";
import { uncaught, untilAborted, whenAborted } from "./signals.ts";
import { systemClock } from "./system-clock.ts";
import { freshRandom, Worker } from "./worker.ts";

const BEAT_MS = 1000;
const STEER_MS = 50;
const MAX_FAULTS = 10;
const MAX_FAULT_LENGTH = 8000;

/** One of several workers of a topology: it follows the orders in its folder, and writes its beats there. */
export class SeatedWorker {
  readonly #folder: string;
  readonly #sink: LogSink;
  readonly #epoch: number;
  readonly #faults: TaskFault[] = [];
  #orders: Orders;
  #engine: Engine | undefined;
  #port = 0;
  #hasStarted = false;
  #isUnderWay = false;

  constructor(folder: string, orders: Orders, sink: LogSink) {
    this.#folder = folder;
    this.#orders = orders;
    this.#sink = sink;
    this.#epoch = (orders.roster.seats[orders.seat] as Seat).epoch;
  }

  get orders(): Orders {
    return this.#orders;
  }

  readonly log = (record: LogRecord): void => {
    const { level, component, task, message } = record;
    const { logLevels } = this.#orders;
    const own = component !== undefined && Object.hasOwn(logLevels, component) ? logLevels[component] : undefined;
    if (LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(own ?? logLevels.ROOT ?? "info")) this.#sink(record);
    if (level !== "error") return;
    this.#faults.push({ component, task, message: shorten(mask(message), MAX_FAULT_LENGTH), timeMs: Date.now() });
    this.#faults.splice(0, this.#faults.length - MAX_FAULTS);
  };

  /** Resolves once `stop` has closed its tasks. Rejects with the error that ends it; `failure` brings one from outside. */
  async run(stop: AbortSignal, failure: AbortSignal, stores?: StoreKinds): Promise<void> {
    const { roster, seat, access, listen, resources, topologyId, state, local } = this.#orders;
    const { log } = this;
    const blueprint = await blueprintFor(this.#orders);
    const random = freshRandom();
    const mesh = new Mesh({
      spec: blueprint.spec,
      roster,
      seat,
      clock: systemClock,
      random,
      log,
      dial: tcpDial(access),
    });
    const worker = new Worker(blueprint, {
      resources,
      log,
      random,
      peers: mesh,
      topologyId,
      state,
      stores,
      drpc: orderedRoutes(this.#orders),
      isBuilt: true,
      scanLogs: async (scan) => (await import("./own-logs.ts")).scanOwnLogs(this.#orders, scan),
      ...local,
    });
    const { engine } = worker;
    this.#engine = engine;
    whenAborted(stop, () => engine.drain());
    whenAborted(failure, () => engine.abort(uncaught(failure)));
    await worker.session(async () => {
      if (engine.stopping.aborted) return;
      const respond = ([topic, query]: [Topic, QueryOf<Topic>]) => worker.ask(topic, query);
      const server = await tcpListen(listen, access, reception(roster.run, mesh, engine, respond)).catch(
        explainTakenPort,
      );
      this.#port = server.port;
      const reread = () => this.#reread(mesh);
      const watcher = watch(this.#folder, (_event, name) => name === ORDERS_FILE && reread());
      const cancels = [
        // A watch is the quick way, and this the sure one.
        every(systemClock, BEAT_MS, reread),
        every(systemClock, BEAT_MS, () => this.beat()),
        // `shamal run` conducts its workers. On a cluster each goes by itself, until it is drained.
        local ? () => {} : every(systemClock, STEER_MS, () => void this.#steer(engine, mesh)),
      ];
      reread();
      this.beat();
      // The conductor of a local run hears of an error in its next report, and then ends every worker.
      await untilAborted(local ? stop : engine.stopping);
      await engine.conductor().stop();
      for (const cancel of cancels) cancel();
      watcher.close();
      server.close();
    });
    mesh.close();
    // A cluster prints no summary, so this is the only word of them.
    if (!local) for (const loss of engine.summary().losses) log({ level: "warn", message: `lost: ${loss}` });
    if (engine.error && !(local && this.#port > 0)) throw engine.error;
  }

  beat(hasFailed = false): void {
    const { roster, seat } = this.#orders;
    const engine = this.#engine;
    const living = this.#hasStarted ? "running" : "starting";
    const beat: Beat = {
      ...{ pid: process.pid, run: roster.run, seat, epoch: this.#epoch, port: this.#port },
      ...{ timeMs: Date.now(), uptimeSecs: process.uptime() },
      state: hasFailed ? "failed" : engine?.isClosed ? "stopped" : living,
      components: engine?.stats().components.filter(({ tasks }) => tasks > 0) ?? [],
      streams: engine?.streamCounts() ?? [],
      errors: this.#faults,
    };
    try {
      writeBeat(this.#folder, beat);
    } catch (error) {
      // A full disk need not stop the tuples. Whoever watches the beats decides.
      this.#sink({ level: "warn", message: `cannot write its beat: ${(error as Error).message}` });
    }
  }

  #reread(mesh: Mesh): void {
    const orders = readOrders(this.#folder);
    if (orders?.roster.run !== this.#orders.roster.run) return;
    this.#orders = orders;
    mesh.follow(orders.roster);
  }

  /** Its spouts wait once, until the tasks that they feed are there. Later, a missing worker only slows them. */
  async #steer(engine: Engine, mesh: Mesh): Promise<void> {
    this.#isUnderWay ||= this.#hasStarted && mesh.isReady;
    const stage = this.#isUnderWay ? "running" : "starting";
    const { started } = await engine.follow({ stage, inactive: !this.#orders.active });
    if (!started || this.#hasStarted) return;
    this.#hasStarted = true;
    this.beat();
  }
}

function explainTakenPort(error: NodeJS.ErrnoException): never {
  if (error.code !== "EADDRINUSE") throw error;
  throw new StartError(`${error.message}. Stop what listens there, or take that port out of supervisor.slots.ports.`);
}
