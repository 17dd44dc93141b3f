import type { Machine } from "../../placement/pins.ts";
import { declared } from "../../storm/nimbus/service.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import type { Assignment, StormRecord } from "../state/records.ts";

export interface Topology {
  readonly id: string;
  readonly storm: StormRecord;
  /** Absent until its run has been planned. */
  readonly assignment?: Assignment | undefined;
}

/** The oldest first, which thus has first call on a free slot. */
export async function readTopologies(state: ClusterState): Promise<Topology[]> {
  const [storms, assignments] = await Promise.all([state.storms.all(), state.assignments.all()]);
  return [...storms]
    .map(([id, storm]) => ({ id, storm, assignment: assignments.get(id) }))
    .sort((a, b) => a.storm.submittedMs - b.storm.submittedMs);
}

export async function readMachines(state: ClusterState): Promise<Machine[]> {
  return [...(await state.supervisors.all())].map(([id, { host, tags, slots }]) => ({ id, host, tags, ports: slots }));
}

/** By its name, or by its id. */
export type Reference = { readonly name: string } | { readonly id: string };

export function find(topologies: readonly Topology[], reference: Reference): Topology | undefined {
  return topologies.find(({ id, storm }) => ("id" in reference ? id === reference.id : storm.name === reference.name));
}

export async function readTopology(state: ClusterState, reference: Reference): Promise<Topology> {
  const topology = find(await readTopologies(state), reference);
  if (topology) return topology;
  throw declared("NotAliveException", `${"id" in reference ? reference.id : reference.name} is not alive`);
}

export function statusOf({ status, pending }: StormRecord): string {
  if (!pending) return status;
  return pending.action === "kill" ? "KILLED" : "REBALANCING";
}
