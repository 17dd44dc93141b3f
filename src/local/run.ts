import type { LogSink } from "../engine/log.ts";
import type { RunStats, RunSummary } from "../engine/summary.ts";
import { createLogSink } from "../observe/log-sink.ts";
import type { Config } from "../topology/component.ts";
import { formatProblem } from "../topology/problem.ts";
import { loadTopology, type TopologySource } from "../worker/load.ts";
import { runBlueprint } from "./run-blueprint.ts";

/** How `run` sets a topology up, watches it and ends it. */
export interface RunOptions {
  /** Overrides the topology's own config, and is what a function of config is given. */
  readonly config?: Config | undefined;
  /** The children's working directory. Default: `resources/` beside a file, else its folder, else the process's. */
  readonly resources?: string | undefined;
  /** The folder of its state on disk. Default: `shamal.state.dir`, else `.shamal/state/NAME` in the working directory. */
  readonly stateDir?: string | undefined;
  /** Drains and ends the run this long after every task has started. */
  readonly durationSecs?: number | undefined;
  /** Drains and ends the run once no spout has emitted and nothing has been pending for this long. */
  readonly exitWhenIdleSecs?: number | undefined;
  /** Aborting it drains and ends the run, as Ctrl-C does for the command. */
  readonly signal?: AbortSignal | undefined;
  /** Takes every record, of any level. Default: `info` and above go to stderr. */
  readonly log?: LogSink | undefined;
  /** Called twice a second. */
  readonly onProgress?: ((stats: RunStats) => void) | undefined;
}

/** A run that an error stopped. The `cause` is the error that the component gave. */
export class RunError extends Error {
  override name = "RunError";
  readonly summary: RunSummary;

  constructor(summary: RunSummary, error: Error) {
    super(error.message, { cause: error.cause });
    this.summary = summary;
  }
}

/**
 * Runs a topology on this machine, until its spouts have finished or an option ends it.
 * Rejects with an `InvalidTopologyError` before anything starts, or with a `RunError`.
 */
export async function run(source: TopologySource, options: RunOptions = {}): Promise<RunSummary> {
  const { stateDir, log = createLogSink() } = options;
  const config = { ...options.config, ...(stateDir !== undefined && { "shamal.state.dir": stateDir }) };
  const { blueprint, warnings, defaultResources, origin: code, release } = await loadTopology(source, { config });
  for (const warning of warnings) log({ level: "warn", message: formatProblem(warning) });
  const resources = options.resources ?? defaultResources;
  const summary = await runBlueprint(blueprint, { ...options, log, resources, code }).finally(release);
  if (summary.error) throw new RunError(summary, summary.error);
  return summary;
}
