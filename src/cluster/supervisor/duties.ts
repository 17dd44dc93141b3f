import type { ClusterState } from "../state/cluster-state.ts";
import type { Assignment, Release, StormRecord } from "../state/records.ts";

/** A seat that this supervisor is to fill. */
export interface Duty {
  readonly topologyId: string;
  readonly storm: StormRecord;
  readonly assignment: Assignment;
  readonly seat: number;
}

export interface Need {
  readonly topologyId: string;
  readonly release: Release;
}

/** All that Nimbus asks of one supervisor. */
export interface Duties {
  readonly byPort: ReadonlyMap<number, Duty>;
  /** The code to have ready, by release id. */
  readonly needs: ReadonlyMap<string, Need>;
  /** Every topology of the cluster. */
  readonly topologyIds: ReadonlySet<string>;
}

export async function readDuties(state: ClusterState, supervisor: string): Promise<Duties> {
  // In this order, a submission that comes between the two reads is not taken for a kill.
  const assignments = await state.assignments.all();
  const storms = await state.storms.all();
  const byPort = new Map<number, Duty>();
  const needs = new Map<string, Need>();
  for (const [topologyId, storm] of storms) {
    const need = (release: Release) => needs.set(release.id, { topologyId, release });
    const { staged, pending } = storm;
    if (staged?.supervisors.includes(supervisor)) need(staged.release);
    const assignment = assignments.get(topologyId);
    if (assignment === undefined) continue;
    for (const [seat, { supervisor: owner, address }] of assignment.seats.entries()) {
      if (owner !== supervisor || address === undefined) continue;
      byPort.set(address.port, { topologyId, storm, assignment, seat });
      if (pending?.action === "rebalance") need(pending.release);
      need(assignment.release);
    }
  }
  return { byPort, needs, topologyIds: new Set(storms.keys()) };
}
