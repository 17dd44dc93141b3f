import { isDeepStrictEqual } from "node:util";
import type { ClusterState } from "../state/cluster-state.ts";
import type { StormRecord } from "../state/records.ts";
import { restarting } from "./changes.ts";
import { preparationOn, supervisorsOf } from "./preparation.ts";
import { type Cluster, newRun } from "./seating.ts";
import type { Topology } from "./snapshot.ts";
import { describeUnplaced } from "./unplaced.ts";

/** Takes a replacement one step on. The running topology is not touched until its successor is ready wherever it will run. */
export async function advanceStaged(state: ClusterState, topology: Topology, cluster: Cluster): Promise<StormRecord> {
  const { staged, ...storm } = topology.storm;
  if (!staged || storm.pending || cluster.away.size > 0) return topology.storm;
  const { release } = staged;
  const reject = (error: string) => ({ ...storm, rejected: { release: release.id, error } });
  const trial = newRun(topology, release, cluster);
  const unplaced = describeUnplaced(trial, cluster.machines);
  if (unplaced) return reject(`${unplaced}.`);
  const supervisors = supervisorsOf(trial).sort();
  if (!isDeepStrictEqual(supervisors, staged.supervisors)) return { ...storm, staged: { release, supervisors } };
  const { failure, waiting_for } = await preparationOn(state, topology.id, release.id, supervisors, cluster.machines);
  if (failure) return reject(failure);
  return waiting_for ? topology.storm : restarting(storm, release);
}
