import type { ClusterState } from "../state/cluster-state.ts";
import type { AssignedSeat, ErrorRecord, StormRecord } from "../state/records.ts";
import { readMachines, type Topology } from "./snapshot.ts";
import { topologySummary } from "./summaries.ts";
import { hindranceOf } from "./topology-info.ts";

const MAX_ERRORS = 200;

/** What `shamalGetLayout` gives: all that it takes to find a topology's workers, and to make sense of their answers. */
export interface ClusterLayout {
  readonly summary: ReturnType<typeof topologySummary>;
  readonly run: string;
  /** From `encodeSpec`. */
  readonly spec: string;
  readonly seats: readonly AssignedSeat[];
  /** Newest first. */
  readonly errors: readonly (Pick<ErrorRecord, "message" | "timeMs"> & Partial<ErrorRecord>)[];
  readonly logLevels: StormRecord["logLevels"];
}

export async function layoutOf(state: ClusterState, topology: Topology): Promise<ClusterLayout> {
  const { id, storm, assignment } = topology;
  const [machines, errors, hindrance] = await Promise.all([
    readMachines(state),
    state.errors(id).all(),
    hindranceOf(state, topology),
  ]);
  const latest = [...errors.values()].flat().sort((a, b) => b.timeMs - a.timeMs);
  return {
    summary: topologySummary(topology, machines),
    run: assignment?.run ?? "",
    spec: (assignment ?? storm).release.spec,
    seats: assignment?.seats ?? [],
    errors: [...(hindrance ? [{ message: hindrance, timeMs: Date.now() }] : []), ...latest.slice(0, MAX_ERRORS)],
    logLevels: storm.logLevels,
  };
}
