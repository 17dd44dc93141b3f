import type { EngineOptions } from "../engine/assemble.ts";
import type { RunLimits } from "../engine/conductor.ts";
import { Engine } from "../engine/engine.ts";
import type { HostedCode } from "../engine/hosting.ts";
import { Tracer } from "../engine/insight/tracer.ts";
import { Random } from "../engine/random.ts";
import type { RunSummary } from "../engine/summary.ts";
import { ShellHost, type ShellHostOptions, topologyIdOf } from "../multilang/shell-host.ts";
import type { Ask } from "../observe/inquiry.ts";
import { probeOf, type ScanLogs } from "../observe/probe.ts";
import { maskError, maskedLog } from "../secrets/mask.ts";
import { Resolver } from "../secrets/resolve.ts";
import { StateHost } from "../state/state-host.ts";
import type { StoreKinds } from "../state/store-kind.ts";
import type { TelemetryOptions } from "../telemetry/telemetry.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import { consumersOf } from "../topology/consumers.ts";
import { settingsOf } from "../topology/settings.ts";
import { layOutTasks } from "../topology/task-layout.ts";
import { DrpcHost, type DrpcRoutes } from "./drpc-host.ts";
import { STORES_WITHOUT_DISK, type StateFolder, storesAt } from "./stores.ts";
import { systemClock } from "./system-clock.ts";

export interface WorkerOptions
  extends ShellHostOptions,
    Partial<Pick<EngineOptions, "timeline" | "random" | "observe" | "peers">> {
  /** Without it, what would be kept on disk is kept in memory. */
  readonly state?: StateFolder | undefined;
  /** Takes the place of the stores of these names. */
  readonly stores?: StoreKinds | undefined;
  readonly drpc?: DrpcRoutes | undefined;
  readonly scanLogs?: ScanLogs;
  /** Stands between the engine and a component's code. */
  readonly intercept?: (componentId: string, code: HostedCode) => HostedCode;
}

/** Gives the engine this process's clock and randomness, and a child process behind each shell task. */
export class Worker {
  readonly engine: Engine;
  readonly ask: Ask;
  readonly #shells: ShellHost;
  readonly #state: StateHost;
  readonly #drpc: DrpcHost;
  /** Absent if nothing asks for it, which saves loading it. */
  readonly #telemetry: TelemetryOptions | undefined;

  constructor({ spec: written, natives, groupings, hooks = [] }: Blueprint, options: WorkerOptions) {
    const { resources, observe, peers, timeline = systemClock, intercept = (_id, code) => code } = options;
    const { random = freshRandom() } = options;
    const { topologyId = topologyIdOf(written) } = options;
    const [secrets, layout, log] = [new Resolver(), layOutTasks(written), maskedLog(options.log)];
    const spec = secrets.spec(written, ({ id }) => (layout.get(id) ?? []).some((task) => peers?.isLocal(task) ?? true));
    this.#shells = new ShellHost(spec, systemClock, { ...options, topologyId, log }, written);
    const code = new Map([...natives, ...this.#shells.code].map(([id, each]) => [id, intercept(id, each)]));
    const stores = options.state && storesAt(options.state, log, (error) => this.engine.abort(error));
    this.#state = new StateHost(spec.name, { ...(stores ?? STORES_WITHOUT_DISK), ...options.stores });
    this.#drpc = new DrpcHost(log, options.drpc);
    this.engine = new Engine({
      spec,
      code,
      groupings,
      resources,
      topologyId,
      clock: systemClock,
      timeline,
      random,
      log,
      services: {
        openTable: this.#state.openTable,
        openDrpc: ({ settings }) => this.#drpc.open(settings),
        createProgram: this.#shells.createProgram,
      },
      tracer: new Tracer(() => performance.timeOrigin + performance.now(), freshRandom()),
      observe,
      peers,
    });
    this.ask = probeOf(this.engine.insight, options.scanLogs);
    const settings = settingsOf(spec.config);
    const watched = { spec, insight: this.engine.insight, resources, clock: systemClock, timeline, log };
    if (settings["shamal.hooks"] || settings["shamal.trace.otlp.endpoint"] || consumersOf(settings).length > 0) {
      this.#telemetry = { ...watched, hooks: settings["shamal.hooks"] ? hooks : [] };
    }
    if (secrets.error) this.engine.abort(secrets.error);
  }

  run(limits?: RunLimits): Promise<RunSummary> {
    return this.session(() => this.engine.run(limits));
  }

  /** Builds what needs building, lets `work` take the engine to its end, and releases what the children shared. */
  async session<T>(work: () => Promise<T>): Promise<T> {
    const { stopping } = this.engine;
    const abort = (error: Error) => this.engine.abort(error);
    const telemetry = this.#telemetry && new (await import("../telemetry/telemetry.ts")).Telemetry(this.#telemetry);
    try {
      await this.#shells.prepare(stopping).catch(abort);
      if (!stopping.aborted) await telemetry?.start(stopping).catch((error) => stopping.aborted || abort(error));
      return await work();
    } finally {
      maskError(this.engine.error);
      await telemetry?.close();
      await this.#shells.close();
      await this.#state.close();
      await this.#drpc.close();
    }
  }
}

export function freshRandom(): Random {
  return new Random(crypto.getRandomValues(new Int32Array(3)));
}
