import type { Machine } from "../../placement/pins.ts";
import type { Preparation } from "../../storm/nimbus/service.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import type { Assignment } from "../state/records.ts";
import { readMachines, type Topology } from "./snapshot.ts";
import { describeUnplaced } from "./unplaced.ts";

export function supervisorsOf(assignment: Assignment | undefined): string[] {
  return [...new Set(assignment?.seats.flatMap(({ supervisor }) => supervisor ?? []))];
}

/** How far these supervisors are with a release. It is empty once all are ready. */
export async function preparationOn(
  state: ClusterState,
  topologyId: string,
  releaseId: string,
  supervisors: readonly string[],
  machines: readonly Machine[],
): Promise<Preparation> {
  const reports = await state.preparations(topologyId).all();
  const waiting = new Set<string>();
  for (const id of supervisors) {
    const host = machines.find((machine) => machine.id === id)?.host ?? `the supervisor ${id}`;
    const preparation = reports.get(id)?.releases[releaseId];
    if (preparation?.state === "failed") return { failure: `on ${host}: ${preparation.error}` };
    if (preparation?.state !== "ready") waiting.add(host);
  }
  return waiting.size > 0 ? { waiting_for: [...waiting].join(", ") } : {};
}

/** What has become of the submission that made this release. */
export async function progressOf(
  state: ClusterState,
  { id, storm, assignment }: Topology,
  releaseId: string,
): Promise<Preparation> {
  const { pending, staged, rejected, release } = storm;
  const machines = await readMachines(state);
  if (pending?.action === "kill") return { failure: "it was killed meanwhile." };
  if (rejected?.release === releaseId) return { failure: rejected.error };
  if (staged?.release.id === releaseId) {
    const { waiting_for = "its turn" } = await preparationOn(state, id, releaseId, staged.supervisors, machines);
    return { waiting_for };
  }
  if (release.id !== releaseId) {
    return pending?.release.id === releaseId
      ? { waiting_for: "the old one to drain" }
      : { failure: "another submission took its place." };
  }
  if (assignment?.release.id !== releaseId) return { waiting_for: "a place" };
  const preparation = await preparationOn(state, id, releaseId, supervisorsOf(assignment), machines);
  return { ...preparation, is_running: true, unplaced: describeUnplaced(assignment, machines) };
}
