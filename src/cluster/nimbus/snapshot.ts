import type { Machine } from "../../placement/pins.ts";
import type { StateHome } from "../../placement/state-homes.ts";
import { declared } from "../../storm/nimbus/service.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import type { Assignment, StormRecord } from "../state/records.ts";

export interface Topology {
  readonly id: string;
  readonly storm: StormRecord;
  /** Absent until its run has been planned. */
  readonly assignment?: Assignment | undefined;
  readonly stateHomes: readonly StateHome[];
}

/** The oldest first, which thus has first call on a free slot. */
export async function readTopologies(state: ClusterState): Promise<Topology[]> {
  const [storms, assignments] = await Promise.all([state.storms.all(), state.assignments.all()]);
  const topologies = [...storms].map(async ([id, storm]) => {
    const assignment = assignments.get(id);
    return {
      id,
      storm,
      assignment,
      stateHomes: assignment?.stateHomes ?? (await readStateHomes(state, storm.name)),
    };
  });
  return (await Promise.all(topologies)).sort((a, b) => a.storm.submittedMs - b.storm.submittedMs);
}

async function readStateHomes(state: ClusterState, name: string): Promise<readonly StateHome[]> {
  const recorded = await state.stateHomes.get(name);
  if (recorded) return recorded;
  const remembered = [...(await state.supervisors.all()).values()].flatMap((record) => record.remembered ?? []);
  return remembered.filter((entry) => entry.name === name).sort((a, b) => b.timeMs - a.timeMs)[0]?.homes ?? [];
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
