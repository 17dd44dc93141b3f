// Storm's summaries of a cluster.
import { CLUSTER_VERSION } from "../../storm/version.ts";
import type { Overview, TopologyBrief } from "../views.ts";
import { prettySecs, uptimeKeys } from "./format.ts";
import { sumOf } from "./tally.ts";

// Nothing is scheduled by memory or CPU here, but dashboards read these keys.
const zeros = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, 0]));
export const NO_ASSIGNMENT = zeros("assignedMemOnHeap", "assignedMemOffHeap", "assignedCpu");
export const NO_REQUEST = zeros("requestedMemOnHeap", "requestedMemOffHeap", "requestedCpu");
const NO_CAPACITY = zeros("totalMem", "totalCpu", "availMem", "availCpu");
export const NO_SCHEDULER = { schedulerDisplayResource: false };

export function clusterSummary({ nimbuses, supervisors, topologies }: Overview) {
  const slotsTotal = sumOf(supervisors, ({ slots }) => slots);
  const slotsUsed = sumOf(supervisors, ({ usedSlots }) => usedSlots);
  return {
    stormVersion: CLUSTER_VERSION,
    // Storm has dropped this key, and sparse still reads it.
    nimbusUptime: prettySecs(nimbuses.find(({ isLeader }) => isLeader)?.uptimeSecs ?? 0),
    supervisors: supervisors.length,
    topologies: topologies.length,
    ...{ slotsTotal, slotsUsed, slotsFree: slotsTotal - slotsUsed },
    executorsTotal: sumOf(topologies, ({ executorCount }) => executorCount),
    tasksTotal: sumOf(topologies, ({ taskCount }) => taskCount),
    ...NO_CAPACITY,
    ...{ memAssignedPercentUtil: "0.0", cpuAssignedPercentUtil: "0.0" },
    ...NO_SCHEDULER,
  };
}

export function nimbusSummary({ nimbuses }: Overview) {
  return {
    nimbuses: nimbuses.map(({ host, port, isLeader, uptimeSecs, version }) => ({
      ...{ host, port, version, status: isLeader ? "Leader" : "Not a Leader" },
      ...{ nimbusUpTime: prettySecs(uptimeSecs), nimbusUpTimeSeconds: uptimeSecs },
    })),
  };
}

export function supervisorSummary({ supervisors }: Overview) {
  return {
    supervisors: supervisors.map(({ id, host, uptimeSecs, slots, usedSlots }) => ({
      ...{ id, host, version: CLUSTER_VERSION, ...uptimeKeys(uptimeSecs) },
      ...{ slotsTotal: slots, slotsUsed: usedSlots, slotsFree: Math.max(0, slots - usedSlots) },
      ...{ ...NO_CAPACITY, usedMem: 0, usedCpu: 0 },
    })),
    ...NO_SCHEDULER,
  };
}

export function topologySummary({ topologies }: Overview) {
  return { topologies: topologies.map(topologyKeys), ...NO_SCHEDULER };
}

export function topologyKeys(topology: TopologyBrief) {
  const { id, name, owner, status, uptimeSecs, taskCount, workerCount, executorCount } = topology;
  return {
    ...{ id, encodedId: encodeURIComponent(id), name, owner, status, ...uptimeKeys(uptimeSecs) },
    ...{ tasksTotal: taskCount, workersTotal: workerCount, executorsTotal: executorCount },
    stormVersion: CLUSTER_VERSION,
    ...{ ...NO_REQUEST, requestedTotalMem: 0, ...NO_ASSIGNMENT, assignedTotalMem: 0 },
  };
}
