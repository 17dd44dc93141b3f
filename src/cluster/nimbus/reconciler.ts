import { plural } from "../../engine/errors.ts";
import type { LogSink } from "../../engine/log.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import type { Step } from "../store/store.ts";
import { Attendance } from "./attendance.ts";
import { restarting, withoutExpiredLevels } from "./changes.ts";
import { Drains } from "./drains.ts";
import type { NimbusConfig } from "./nimbus-config.ts";
import type { Outages } from "./outages.ts";
import { type Cluster, newRun, reasonForNewRun, seated } from "./seating.ts";
import { readMachines, readTopologies, type Topology } from "./snapshot.ts";
import { advanceStaged } from "./staging.ts";
import { describeUnplaced } from "./unplaced.ts";

/** Supervisors tend to come and go together, and each new run interrupts a topology. */
const CALM_MS = 1500;
/** What was sent to a worker that is gone will never be done, so such a drain gets little time. */
const MAIMED_DRAIN_SECS = 2;

export interface TermParts {
  readonly config: NimbusConfig;
  readonly log: LogSink;
  readonly outages: Outages;
}

/** Brings the assignments into line with what was asked for and with the supervisors. Each round starts from the records. */
export class Reconciler {
  readonly #state: ClusterState;
  readonly #log: LogSink;
  readonly #attendance: Attendance;
  readonly #drains: Drains;
  /** The cluster as last seen, and when to ask whether that calls for a new run. */
  #seen = { shape: "", reviewAtMs: 0 };

  constructor(state: ClusterState, { config, log, outages }: TermParts, wake: () => void) {
    this.#state = state;
    this.#log = log;
    this.#attendance = new Attendance(outages);
    this.#drains = new Drains(config.access, log, wake);
  }

  async round(): Promise<void> {
    const [topologies, machines] = await Promise.all([readTopologies(this.#state), readMachines(this.#state)]);
    let cluster: Cluster = { topologies, machines, away: this.#attendance.away(topologies, machines) };
    for (const topology of topologies) {
      cluster = await this.#write(cluster, topology.id, await this.#advance(topology, cluster));
    }
    for (const topology of seated(cluster)) cluster = await this.#write(cluster, topology.id, topology);
    await this.#review(cluster);
  }

  close(): void {
    this.#drains.endAll();
  }

  /** Undefined when it is to be removed. */
  async #advance(topology: Topology, cluster: Cluster): Promise<Topology | undefined> {
    const { pending, ...rest } = topology.storm;
    if (pending && this.#drains.isOver(topology, pending.deadlineMs)) {
      if (pending.action === "kill") return undefined;
      const { release } = pending;
      return { ...topology, storm: { ...rest, release }, assignment: newRun(topology, release, cluster) };
    }
    if (!topology.assignment) return { ...topology, assignment: newRun(topology, rest.release, cluster) };
    return { ...topology, storm: withoutExpiredLevels(await advanceStaged(this.#state, topology, cluster)) };
  }

  /** Restarts at most one topology, since that changes what is best for the others. */
  async #review(cluster: Cluster): Promise<void> {
    const { topologies, machines, away } = cluster;
    const runs = topologies.map(({ assignment }) => [assignment?.run, assignment?.seats.map(({ epoch }) => epoch)]);
    const shape = JSON.stringify([machines, runs]);
    if (shape !== this.#seen.shape) this.#seen = { shape, reviewAtMs: performance.now() + CALM_MS };
    if (performance.now() < this.#seen.reviewAtMs || away.size > 0 || topologies.some(({ storm }) => storm.pending))
      return;
    for (const topology of topologies) {
      const reason = reasonForNewRun(topology, cluster);
      if (reason === undefined) continue;
      const { id, storm, assignment } = topology;
      this.#log({ level: "info", message: `${storm.name} is rebalancing: ${reason}` });
      const isMaimed = assignment?.seats.some(({ address, epoch }) => !address && epoch > 0);
      await this.#state.storms.put(id, restarting(storm, storm.release, isMaimed ? MAIMED_DRAIN_SECS : undefined));
      return;
    }
    this.#seen.reviewAtMs = Number.POSITIVE_INFINITY;
  }

  /** Stores what differs, in one step. Returns the cluster as it then is. */
  async #write(cluster: Cluster, id: string, next: Topology | undefined): Promise<Cluster> {
    const { storms, assignments, stateHomes } = this.#state;
    const last = cluster.topologies.find((topology) => topology.id === id) as Topology;
    const steps: (Step | Promise<Step>)[] = next
      ? [
          ...(next.storm === last.storm ? [] : [storms.stepToPut(id, next.storm)]),
          ...(next.assignment && next.assignment !== last.assignment
            ? [assignments.stepToPut(id, next.assignment)]
            : []),
        ]
      : [storms.stepToRemove(id), ...(last.assignment ? [assignments.stepToRemove(id)] : [])];
    if (steps.length === 0) return cluster;
    const homes = next?.assignment?.stateHomes ?? last.stateHomes;
    const isNewRun = next !== undefined && next.assignment?.run !== last.assignment?.run;
    if (isNewRun && homes.length + last.stateHomes.length > 0) steps.push(stateHomes.stepToPut(last.storm.name, homes));
    await this.#state.commit(steps);
    if (!next?.storm.pending) this.#drains.end(id);
    for (const message of news(last, next, cluster))
      this.#log({ level: "info", message: `${last.storm.name} ${message}` });
    return {
      ...cluster,
      topologies: cluster.topologies.flatMap((topology) =>
        topology !== last ? topology : next ? { ...next, stateHomes: homes } : [],
      ),
    };
  }
}

function* news(last: Topology, next: Topology | undefined, { machines }: Cluster): Iterable<string> {
  if (!next) return yield "has ended";
  const { storm, assignment } = next;
  if (storm.rejected !== last.storm.rejected) yield `is not replaced: ${storm.rejected?.error}`;
  if (!assignment || assignment === last.assignment) return;
  const placed = assignment.seats.flatMap((seat) =>
    seat.address && !last.assignment?.seats.includes(seat) ? [seat.address] : [],
  );
  const places = placed.map(({ host, port }) => `${host}:${port}`).join(", ");
  const verb = assignment.run === last.assignment?.run ? "moves" : "starts a run with";
  if (placed.length > 0) yield `${verb} ${plural(placed.length, "worker")}: ${places}`;
  for (const { component, host, supervisor } of last.stateHomes) {
    if (!assignment.stateHomes?.some((home) => home.component === component && home.supervisor === supervisor))
      yield `gives up the state of ${component} on ${host}, as shamal.state.abandoned says`;
  }
  const unplaced = describeUnplaced(assignment, machines);
  if (unplaced) yield `has ${unplaced}`;
}
