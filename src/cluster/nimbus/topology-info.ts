import { executorsOf } from "../../placement/divide.ts";
import { ALL_TIME, type ExecutorSummary, type TopologyInfo } from "../../storm/nimbus/cluster-structs.ts";
import type { ComponentSpec } from "../../topology/spec.ts";
import { decodeSpec } from "../../topology/spec-text.ts";
import { type ClusterState, SYSTEM_COMPONENT } from "../state/cluster-state.ts";
import type { Assignment, WorkerBeat } from "../state/records.ts";
import { progressOf } from "./preparation.ts";
import { readMachines, statusOf, type Topology } from "./snapshot.ts";
import { secsSince } from "./summaries.ts";
import { describeUnplaced } from "./unplaced.ts";

const NONE = new Map<never, never>();
/** Storm's clients insist on one of these. A beat does not count verdicts by stream, so they are empty. */
const SPECIFIC = {
  spout: { spout: { acked: NONE, failed: NONE, complete_ms_avg: NONE } },
  bolt: { bolt: { acked: NONE, failed: NONE, process_ms_avg: NONE, executed: NONE, execute_ms_avg: NONE } },
};

export async function topologyInfo(
  state: ClusterState,
  topology: Topology,
  errorsEach = Number.POSITIVE_INFINITY,
): Promise<TopologyInfo> {
  const { id, storm, assignment } = topology;
  const [beats, errors] = await Promise.all([state.workerbeats(id).all(), errorsOf(state, topology)]);
  return {
    id,
    name: storm.name,
    uptime_secs: secsSince(storm.submittedMs),
    executors: assignment ? executorSummaries(assignment, beats) : [],
    status: statusOf(storm),
    errors: new Map([...errors].map(([component, all]) => [component, all.slice(0, errorsEach)])),
  };
}

/** What keeps it from running at all comes first among the system's errors, for as long as it lasts. */
async function errorsOf(state: ClusterState, topology: Topology): Promise<TopologyInfo["errors"]> {
  const errors: Map<string, { error: string; error_time_secs: number }[]> = new Map(
    [...(await state.errors(topology.id).all())].map(([component, records]) => [
      component,
      records.toReversed().map(({ message, timeMs, host, port }) => ({
        error: message,
        error_time_secs: Math.floor(timeMs / 1000),
        host,
        port,
      })),
    ]),
  );
  const error = await hindranceOf(state, topology);
  if (error === undefined) return errors;
  return errors.set(SYSTEM_COMPONENT, [
    { error, error_time_secs: Math.floor(Date.now() / 1000) },
    ...(errors.get(SYSTEM_COMPONENT) ?? []),
  ]);
}

/** What keeps a topology from running at all. */
export async function hindranceOf(state: ClusterState, topology: Topology): Promise<string | undefined> {
  const { pending, ...storm } = topology.storm;
  const { failure } = await progressOf(state, { ...topology, storm }, storm.release.id);
  if (failure !== undefined) return `it cannot be prepared ${failure}`;
  return describeUnplaced(topology.assignment, await readMachines(state));
}

function executorSummaries(
  { run, release, seats }: Assignment,
  beats: ReadonlyMap<string, WorkerBeat>,
): ExecutorSummary[] {
  const seatOf = new Map(seats.flatMap((seat) => seat.tasks.map((task) => [task, seat])));
  return [...executorsOf(decodeSpec(release.spec))].flatMap(([component, executors]) =>
    executors.flatMap(({ tasks }) => {
      const [task_start, task_end] = [tasks[0] as number, tasks.at(-1) as number];
      const { address, supervisor, epoch } = seatOf.get(task_start) ?? {};
      if (!address) return [];
      const latest = beats.get(`${supervisor}-${address.port}`);
      const beat = latest?.run === run && latest.epoch === epoch ? latest : undefined;
      return {
        executor_info: { task_start, task_end },
        component_id: component.id,
        ...address,
        uptime_secs: Math.floor(beat?.uptimeSecs ?? 0),
        stats: beat && statsOf(component, tasks, beat),
      };
    }),
  );
}

function statsOf(
  { role, streams }: ComponentSpec,
  tasks: readonly number[],
  beat: WorkerBeat,
): ExecutorSummary["stats"] {
  const own = beat.streams.filter(([task]) => tasks.includes(task));
  const total = (stream: string, column: 2 | 3) =>
    BigInt(own.reduce((sum, row) => sum + (row[1] === stream ? row[column] : 0), 0));
  const totals = (column: 2 | 3) => new Map([[ALL_TIME, new Map(streams.map(({ id }) => [id, total(id, column)]))]]);
  return { emitted: totals(2), transferred: totals(3), specific: SPECIFIC[role], rate: 1 };
}
