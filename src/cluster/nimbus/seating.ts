// Between the scheduler and the records of assignments.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Machine } from "../../placement/pins.ts";
import { homesOf, planRun } from "../../placement/plan.ts";
import { type Claim, schedule } from "../../placement/schedule.ts";
import { chooseStateHomes } from "../../placement/state-homes.ts";
import { decodeSpec, encodeSpec } from "../../topology/spec-text.ts";
import type { AssignedSeat, Assignment, Release } from "../state/records.ts";
import type { Topology } from "./snapshot.ts";

export interface Cluster {
  readonly topologies: readonly Topology[];
  readonly machines: readonly Machine[];
  /** Supervisors that are not among `machines`, and keep their seats for now. */
  readonly away: ReadonlySet<string>;
}

/** The topologies, with a slot for each seat that has lost its own or has had none, as far as there are any. */
export function seated({ topologies, machines, away }: Cluster): Topology[] {
  const hosts = new Map(machines.map(({ id, host }) => [id, host]));
  const slots = schedule(
    topologies.map(({ assignment }) => assignment?.seats.map(claimOf) ?? []),
    machines,
    away,
  );
  return topologies.map((topology, index) => {
    const { assignment } = topology;
    if (!assignment) return topology;
    const seats = assignment.seats.map((seat, at): AssignedSeat => {
      const { supervisor, address, ...rest } = seat;
      const slot = slots[index]?.[at];
      if (!slot) return address ? { ...rest, epoch: seat.epoch + 1 } : seat;
      const now = { host: hosts.get(slot.supervisor) ?? (address?.host as string), port: slot.port };
      if (slot.supervisor === supervisor && isDeepStrictEqual(now, address)) return seat;
      return { ...rest, epoch: seat.epoch + 1, supervisor: slot.supervisor, address: now };
    });
    return seats.every((seat, at) => seat === assignment.seats[at])
      ? topology
      : { ...topology, assignment: { ...assignment, seats } };
  });
}

/** A new run of `release`, in place of the topology's present one, on the slots that the others leave. */
export function newRun(topology: Topology, release: Release, cluster: Cluster): Assignment {
  const { machines } = cluster;
  const others = cluster.topologies.filter(({ id }) => id !== topology.id);
  const present = new Set(machines.map(({ id }) => id));
  const taken = others
    .flatMap(({ assignment }) => assignment?.seats ?? [])
    .filter(({ supervisor }) => present.has(supervisor ?? ""));
  const written = decodeSpec(release.spec);
  const roomOn = (id: string) =>
    (machines.find((machine) => machine.id === id)?.ports.length ?? 0) -
    taken.filter(({ supervisor }) => supervisor === id).length;
  const homes = chooseStateHomes(written, topology.stateHomes, machines, roomOn);
  const freeSlots = machines.flatMap(({ ports }) => ports).length - taken.length;
  const { spec, seats } = planRun(written, machines, freeSlots, { homes, roomOn });
  const assignment: Assignment = {
    run: randomUUID(),
    release: { ...release, spec: encodeSpec(spec) },
    seats: seats.map((seat) => ({ ...seat, epoch: 0 })),
    homes: [...homesOf(written, machines)],
    stateHomes: homes,
  };
  return seated({ ...cluster, topologies: [{ ...topology, assignment }, ...others] })[0]?.assignment as Assignment;
}

/** Why the topology is better off with a new run, which is the only way to change its seats. */
export function reasonForNewRun(topology: Topology, cluster: Cluster): string | undefined {
  const { assignment, storm } = topology;
  if (!assignment || cluster.machines.length === 0) return undefined;
  const fresh = newRun(topology, storm.release, cluster);
  const placed = ({ seats }: Assignment) => seats.filter(({ address }) => address).length;
  const unplaced = (each: Assignment) => each.seats.length - placed(each);
  if (!isDeepStrictEqual(fresh.homes, assignment.homes ?? []))
    return "the supervisors that it runs once on have changed";
  if (placed(fresh) > placed(assignment)) return "there is now room for more of its workers";
  return unplaced(fresh) < unplaced(assignment) ? "there is no longer room for all its workers" : undefined;
}

function claimOf({ pin, supervisor, address }: AssignedSeat): Claim {
  return { pin, slot: supervisor === undefined || !address ? undefined : { supervisor, port: address.port } };
}
