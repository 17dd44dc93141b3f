import type { LogLimits } from "../../observe/logs/roll.ts";
import type { ConfigReader } from "../config-reader.ts";
import type { DaemonConfig } from "../daemon-config.ts";

export interface SupervisorConfig extends DaemonConfig {
  /** Whether it is the whole cluster, with no ZooKeeper that a worker could reach. */
  readonly isAlone?: boolean;
  readonly slots: readonly number[];
  readonly tags: readonly string[];
  /** How long a worker may go without a beat, and how long it has for its first. */
  readonly workerTimeoutMs: number;
  readonly workerStartTimeoutMs: number;
  /** From SIGTERM to SIGKILL. */
  readonly workerGraceMs: number;
  readonly relayEveryMs: number;
  readonly keepLogsMs: number;
  readonly logLimits: LogLimits;
}

/** Throws an `InvalidTopologyError`. */
export function supervisorConfig(config: DaemonConfig): SupervisorConfig {
  const { reader } = config;
  return {
    ...config,
    slots: reader.ports("supervisor.slots.ports", [6700, 6701, 6702, 6703]),
    tags: reader.texts("shamal.supervisor.tags", []),
    workerTimeoutMs: reader.duration("supervisor.worker.timeout.secs", 30),
    workerStartTimeoutMs: reader.duration("supervisor.worker.start.timeout.secs", 120),
    workerGraceMs: reader.duration("supervisor.worker.shutdown.sleep.secs", 3),
    relayEveryMs: reader.duration("task.heartbeat.frequency.secs", 1),
    keepLogsMs: reader.whole("logviewer.cleanup.age.mins", 10_080) * 60_000,
    logLimits: logLimitsOf(reader),
  };
}

function logLimitsOf(reader: ConfigReader): LogLimits {
  return {
    maxBytes: reader.whole("shamal.supervisor.log.max.mb", 100, 2000) * 2 ** 20,
    keptFiles: reader.whole("shamal.supervisor.log.kept.files", 4, 100),
  };
}
