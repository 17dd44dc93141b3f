// The cluster, as Storm's API tells of it.
import { executorsOf } from "../../placement/divide.ts";
import type { Machine } from "../../placement/pins.ts";
import type { NimbusSummary, TopologySummary } from "../../storm/nimbus/cluster-structs.ts";
import { CLUSTER_VERSION } from "../../storm/version.ts";
import { decodeSpec } from "../../topology/spec-text.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import type { NimbusRecord } from "../state/records.ts";
import { readMachines, readTopologies, statusOf, type Topology } from "./snapshot.ts";
import { describeUnplaced } from "./unplaced.ts";

export function secsSince(timeMs: number): number {
  return Math.max(0, Math.floor((Date.now() - timeMs) / 1000));
}

export function isSameNimbus(a: NimbusRecord, b: NimbusRecord | undefined): boolean {
  return a.host === b?.host && a.port === b.port;
}

export function nimbusSummary(
  nimbus: NimbusRecord,
  leader: NimbusRecord | undefined,
  self: NimbusRecord,
): NimbusSummary {
  const { host, port, startedMs } = nimbus;
  return {
    host,
    port,
    uptime_secs: secsSince(startedMs),
    isLeader: isSameNimbus(nimbus, leader),
    version: CLUSTER_VERSION,
    shamal_is_self: isSameNimbus(nimbus, self),
  };
}

export function topologySummary({ id, storm, assignment }: Topology, machines: readonly Machine[]): TopologySummary {
  const executors = [...executorsOf(decodeSpec((assignment ?? storm).release.spec)).values()].flat();
  return {
    id,
    name: storm.name,
    num_tasks: executors.flatMap(({ tasks }) => tasks).length,
    num_executors: executors.length,
    num_workers: assignment?.seats.filter(({ address }) => address).length ?? 0,
    uptime_secs: secsSince(storm.submittedMs),
    status: statusOf(storm),
    sched_status: describeUnplaced(assignment, machines),
    owner: storm.owner,
  };
}

export async function clusterSummary(state: ClusterState, self: NimbusRecord) {
  const [topologies, machines, supervisors, nimbuses, leader] = await Promise.all([
    readTopologies(state),
    readMachines(state),
    state.supervisors.all(),
    state.nimbuses.all(),
    state.leader(),
  ]);
  const seats = topologies.flatMap(({ assignment }) => assignment?.seats ?? []);
  return {
    supervisors: [...supervisors].map(([id, { host, slots, startedMs }]) => ({
      host,
      uptime_secs: secsSince(startedMs),
      num_workers: slots.length,
      num_used_workers: seats.filter(({ supervisor }) => supervisor === id).length,
      supervisor_id: id,
    })),
    topologies: topologies.map((topology) => topologySummary(topology, machines)),
    nimbuses: [...nimbuses.values()].map((nimbus) => nimbusSummary(nimbus, leader, self)),
  };
}
