import process from "node:process";
import { type DaemonConfig, daemonConfig } from "../cluster/daemon-config.ts";
import type { LogSink } from "../engine/log.ts";
import { overlaid } from "../storm/storm-conf.ts";
import type { LogLevel } from "../topology/component.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";
import { reportFailure } from "./report-failure.ts";
import { readStormYaml } from "./storm-yaml.ts";

export interface DaemonFlags {
  readonly conf?: ConfigSpec;
  /** The path of a `storm.yaml`. */
  readonly config?: string;
  readonly logLevel: LogLevel;
}

/**
 * Reads a daemon's config and runs it. SIGTERM or SIGINT aborts `signal`, with that name as the reason; any error
 * ends the daemon, for whatever supervises it to start anew. Returns the exit status.
 */
export async function runDaemon(
  flags: DaemonFlags,
  output: Output,
  work: (config: DaemonConfig, log: LogSink, signal: AbortSignal) => Promise<void>,
): Promise<number> {
  const stop = new AbortController();
  for (const name of ["SIGTERM", "SIGINT"] as const) process.on(name, () => stop.abort(name));
  try {
    const config = daemonConfig(overlaid(await readStormYaml(flags.config, output), flags.conf));
    // Builds and children inherit our environment, and may print it.
    delete process.env.SHAMAL_SECRET;
    const log = output.openLog(flags.logLevel);
    await work(config, log, stop.signal);
    if (stop.signal.aborted) log({ level: "info", message: `stopped by ${stop.signal.reason}` });
    return EXIT.clean;
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) return reportFailure(error, output);
    output.error(`${error.message}. ${adviceOn(error)}`);
    return EXIT.unclean;
  }
}

function adviceOn(error: Error): string {
  return "path" in error
    ? "Check storm.local.dir and storm.log.dir: this user must be able to write there."
    : "Check shamal.bind and the ports in the config.";
}
