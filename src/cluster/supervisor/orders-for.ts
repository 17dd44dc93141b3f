import { join } from "node:path";
import { folderNameOf } from "../../state/folder-name.ts";
import type { Orders } from "../../worker/orders.ts";
import { spoutsRun } from "../state/records.ts";
import type { SupervisorConfig } from "./config.ts";
import type { Duty } from "./duties.ts";
import { logFileOf } from "./worker-logs.ts";

export function ordersFor(duty: Duty, port: number, resources: string, config: SupervisorConfig): Orders {
  const { bind, access, localDir, logDir, logLimits, isAlone, zookeeper } = config;
  const { topologyId, storm, assignment, seat } = duty;
  const { run, release, seats } = assignment;
  const levels = Object.entries(storm.logLevels).filter(([, { untilMs = Infinity }]) => untilMs > Date.now());
  return {
    spec: release.spec,
    resources,
    code: release.given === undefined ? undefined : { given: release.given },
    topologyId,
    roster: { run, seats: seats.map(({ tasks, address, epoch }) => ({ tasks, address, epoch })) },
    seat,
    listen: { host: bind, port },
    access,
    active: spoutsRun(storm),
    logLevels: Object.fromEntries(levels.map(([logger, { level }]) => [logger, level])),
    log: { file: logFileOf(logDir, topologyId, port), ...logLimits },
    state: { folder: join(localDir, "state", folderNameOf(storm.name)), tenant: { id: run }, isOneOfMany: !isAlone },
    zookeeper: isAlone ? undefined : zookeeper,
  };
}

/** Whether the two are of different runs, and would open one state folder. */
export function contend({ state: one }: Orders, { state: other }: Orders): boolean {
  return one?.folder === other?.folder && one?.tenant.id !== other?.tenant.id;
}

/** Whether a worker that was started on one can go on under the other. */
export function canFollow(started: Orders, next: Orders): boolean {
  const fixed = ({ topologyId, roster, seat, listen, access }: Orders) =>
    JSON.stringify([topologyId, roster.run, seat, roster.seats[seat]?.epoch, listen, access]);
  return fixed(started) === fixed(next);
}
