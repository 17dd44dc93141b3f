import { resolve } from "node:path";
import { functionsOf } from "../drpc/functions.ts";
import { every } from "../engine/clock.ts";
import type { RunLimits } from "../engine/conductor.ts";
import type { LogSink } from "../engine/log.ts";
import type { RunStats, RunSummary } from "../engine/summary.ts";
import { type ShellHostOptions, topologyIdOf } from "../multilang/shell-host.ts";
import { divide, executorsOf } from "../placement/divide.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import type { LogLevel } from "../topology/component.ts";
import { configOf, settingsOf } from "../topology/settings.ts";
import type { Orders } from "../worker/orders.ts";
import { uncaught, whenAborted } from "../worker/signals.ts";
import { systemClock } from "../worker/system-clock.ts";
import { Worker } from "../worker/worker.ts";
import type { LocalDrpc } from "./local-drpc.ts";
import type { Onlooker, RunWindow } from "./run-window.ts";
import { stateFolderFor } from "./state-folder.ts";

const PROGRESS_MS = 500;

export interface BlueprintRunOptions
  extends Omit<RunLimits, "spouts">,
    Pick<ShellHostOptions, "resources" | "log" | "record" | "watch"> {
  /** How other processes can load the native code. Without it, the topology runs in this one. */
  readonly code?: Orders["code"];
  /** Spares other processes from sending records that `log` would drop. */
  readonly logLevel?: LogLevel | undefined;
  /** Aborting it drains the topology and ends the run. */
  readonly signal?: AbortSignal | undefined;
  /** Aborting it ends the run at once, with its reason as the error. */
  readonly failure?: AbortSignal | undefined;
  readonly onProgress?: ((stats: RunStats) => void) | undefined;
  /** Starts every task, and activates no spout. */
  readonly inactive?: boolean | undefined;
  readonly onlooker?: Onlooker | undefined;
}

export interface LocalRun extends Omit<RunWindow, "spouts"> {
  /** `closed` is awaited once the tasks have closed, and before their workers end. */
  run(limits: RunLimits, closed: Onlooker["end"]): Promise<RunSummary>;
  stats(): RunStats;
}

/** Runs a validated topology on this machine. An error in the user's code is part of the summary. */
export async function runBlueprint(blueprint: Blueprint, given: BlueprintRunOptions): Promise<RunSummary> {
  const { signal, failure, onProgress, onlooker } = given;
  const log: LogSink = (record) => {
    onlooker?.hear(record);
    given.log(record);
  };
  const options = { ...given, log };
  const { spec } = blueprint;
  const drpc =
    functionsOf(spec).length > 0 ? new (await import("./local-drpc.ts")).LocalDrpc(spec, options.log) : undefined;
  const local = (await inWorkers(blueprint, options, drpc)) ?? inThisProcess(blueprint, options, drpc);
  const { ending, topologyId } = local;
  const spouts = { inactive: options.inactive ?? false };
  await onlooker
    ?.begin({ topologyId, ending, spouts, workers: () => local.workers() })
    .catch((error) => ending.abort(error));
  await drpc?.serveClients().catch((error) => ending.abort(error));
  const undo = [
    whenAborted(signal, () => ending.drain()),
    whenAborted(failure, () => ending.abort(uncaught(failure as AbortSignal))),
  ];
  const stopProgress = onProgress && every(systemClock, PROGRESS_MS, () => onProgress(local.stats()));
  try {
    return await local.run({ ...options, spouts }, async (summary) => {
      stopProgress?.();
      await onlooker?.end(summary);
    });
  } finally {
    for (const step of [...undo, stopProgress]) step?.();
    await drpc?.close();
  }
}

function inThisProcess(blueprint: Blueprint, options: BlueprintRunOptions, server?: LocalDrpc): LocalRun {
  const { log, record, watch } = options;
  const state = stateFolderFor(blueprint.spec);
  const drpc = server && (() => [server.route]);
  const [topologyId, resources] = [topologyIdOf(blueprint.spec), resolve(options.resources)];
  const worker = new Worker(blueprint, { resources, log, record, watch, drpc, state, topologyId });
  const tasks = [...executorsOf(blueprint.spec).values()].flat().flatMap((executor) => executor.tasks);
  return {
    topologyId,
    ending: worker.engine,
    workers: () => [{ tasks, ask: worker.ask }],
    async run(limits, closed) {
      let summary: RunSummary | undefined;
      try {
        summary = await worker.run(limits);
        return summary;
      } finally {
        await closed(summary);
      }
    },
    stats: () => worker.engine.stats(),
  };
}

async function inWorkers(
  { spec }: Blueprint,
  options: BlueprintRunOptions,
  drpc?: LocalDrpc,
): Promise<LocalRun | undefined> {
  const shares = divide(executorsOf(spec), settingsOf(configOf(spec))["topology.workers"]);
  if (shares.length === 1) return undefined;
  const isDebugged = spec.components.some((component) => settingsOf(configOf(spec, component))["shamal.debug"]);
  if (options.code && !isDebugged) {
    const { WorkersRun } = await import("./run-workers.ts");
    return new WorkersRun(spec, shares, options, await drpc?.serveWorkers());
  }
  const reason = isDebugged ? "a debugger needs this terminal" : "other processes can only load it from a file";
  options.log({ level: "warn", message: `topology.workers has no effect, and it all runs in this process: ${reason}` });
  return undefined;
}
