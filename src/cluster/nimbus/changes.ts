// What each command does to a topology's record.
import { ExplainedError } from "../../engine/errors.ts";
import type { LogLevelChanges, RebalanceOptions } from "../../storm/nimbus/service.ts";
import type { LogLevel } from "../../topology/component.ts";
import { describe } from "../../topology/describe.ts";
import { settingsOf } from "../../topology/settings.ts";
import { decodeSpec } from "../../topology/spec-text.ts";
import { suggest } from "../../topology/suggest.ts";
import type { Release, StormRecord } from "../state/records.ts";
import { rebalancedSpec } from "./admission.ts";
import { statusOf } from "./snapshot.ts";

/** A drain ends by itself once it is stuck. This bound, in message timeouts, only backs that up. */
const WHOLE_DRAIN_TIMEOUTS = 4;
const LEAST_WHOLE_DRAIN_SECS = 60;

const LEVELS = new Map<string, LogLevel>([
  ["ALL", "trace"],
  ["TRACE", "trace"],
  ["DEBUG", "debug"],
  ["INFO", "info"],
  ["WARN", "warn"],
  ["ERROR", "error"],
  ["FATAL", "error"],
  ["OFF", "error"],
]);

export function withStatus(storm: StormRecord, status: StormRecord["status"]): StormRecord {
  refuseIfBusy(storm);
  return { ...storm, status };
}

/** As in Storm, a second kill sets a new wait. */
export function killed({ staged, ...storm }: StormRecord, waitSecs = timeoutSecsOf(storm)): StormRecord {
  return { ...storm, pending: { action: "kill", deadlineMs: Date.now() + 1000 * waitSecs } };
}

export function rebalanced(storm: StormRecord, options: RebalanceOptions): StormRecord {
  refuseIfBusy(storm);
  const release = { ...storm.release, spec: rebalancedSpec(storm.release.spec, options) };
  return restarting(storm, release, options.wait_secs ?? timeoutSecsOf(storm));
}

/** To be drained, in full unless `waitSecs` is given, and then run from `release`. */
export function restarting(
  storm: StormRecord,
  release: Release,
  waitSecs = Math.max(LEAST_WHOLE_DRAIN_SECS, WHOLE_DRAIN_TIMEOUTS * timeoutSecsOf(storm)),
): StormRecord {
  return { ...storm, pending: { action: "rebalance", release, deadlineMs: Date.now() + 1000 * waitSecs } };
}

export function replaced(storm: StormRecord, release: Release): StormRecord {
  if (storm.pending?.action === "kill") refuseIfBusy(storm);
  return { ...storm, staged: { release, supervisors: [] } };
}

export function withLogLevels(storm: StormRecord, changes: LogLevelChanges): StormRecord {
  const loggers = ["ROOT", ...decodeSpec(storm.release.spec).components.map(({ id }) => id)];
  const levels = new Map(Object.entries(storm.logLevels));
  for (const [logger, { action, target_log_level = "", reset_log_level_timeout_secs: secs = 0 }] of changes) {
    if (action === "REMOVE") levels.delete(logger);
    if (action !== "UPDATE") continue;
    if (!loggers.includes(logger)) {
      throw new ExplainedError(
        `a logger is ROOT or a component's id, and ${describe(logger)} is neither. ${suggest(logger, loggers)}`,
      );
    }
    const level = LEVELS.get(target_log_level.toUpperCase());
    if (!level) throw new ExplainedError(`${describe(target_log_level)} is none of ${[...LEVELS.keys()].join(", ")}`);
    levels.set(logger, { level, untilMs: secs > 0 ? Date.now() + 1000 * secs : undefined });
  }
  return { ...storm, logLevels: Object.fromEntries(levels) };
}

export function withoutExpiredLevels(storm: StormRecord): StormRecord {
  const all = Object.entries(storm.logLevels);
  const kept = all.filter(([, { untilMs }]) => untilMs === undefined || untilMs > Date.now());
  return kept.length === all.length ? storm : { ...storm, logLevels: Object.fromEntries(kept) };
}

function timeoutSecsOf({ release }: StormRecord): number {
  return settingsOf(decodeSpec(release.spec).config)["topology.message.timeout.secs"];
}

function refuseIfBusy(storm: StormRecord): void {
  if (storm.pending)
    throw new ExplainedError(`"${storm.name}" is ${statusOf(storm)}, and cannot be changed until it has drained`);
}
