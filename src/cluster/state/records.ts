// What a cluster keeps in ZooKeeper. These are stored formats: see `RECORD_VERSION`.
import type { Pin } from "../../placement/pins.ts";
import type { StateHome } from "../../placement/state-homes.ts";
import type { Address } from "../../thrift/address.ts";
import type { LogLevel } from "../../topology/component.ts";
import type { Seat } from "../../transport/roster.ts";
import type { Beat, TaskFault } from "../../worker/orders.ts";

/** Ephemeral, under an id that the supervisor keeps across restarts. */
export interface SupervisorRecord {
  readonly host: string;
  /** Ports. */
  readonly slots: readonly number[];
  readonly tags: readonly string[];
  readonly startedMs: number;
  /** As of when this record was made. */
  readonly remembered?: readonly RememberedHomes[] | undefined;
}

/** Where a topology's state was when a supervisor last ran a part of it. */
export interface RememberedHomes {
  readonly name: string;
  readonly homes: readonly StateHome[];
  readonly timeMs: number;
}

/** Ephemeral, under `HOST:PORT`. */
export interface NimbusRecord extends Address {
  readonly startedMs: number;
}

/** What one submission runs. */
export interface Release {
  /** Unique to the submission. A rebalance changes `spec` and keeps this, so that nothing is prepared again. */
  readonly id: string;
  /** From `encodeSpec`. */
  readonly spec: string;
  /** The submission's `-c`, as JSON. Present only if the jar is one of our packages. */
  readonly given?: string | undefined;
  /** The jar's SHA-256, in hex. */
  readonly checksum: string;
}

/** What is to follow the drain. `deadlineMs`, since 1970, is when to stop waiting for it. */
export type Pending =
  | { readonly action: "kill"; readonly deadlineMs: number }
  | { readonly action: "rebalance"; readonly deadlineMs: number; readonly release: Release };

export interface StormRecord {
  readonly name: string;
  /** What the user last asked for. While something is pending, Storm's API shows KILLED or REBALANCING instead. */
  readonly status: "ACTIVE" | "INACTIVE";
  readonly owner: string;
  readonly submittedMs: number;
  readonly release: Release;
  /** By component id, or `ROOT`. */
  readonly logLevels: Readonly<Record<string, { readonly level: LogLevel; readonly untilMs?: number | undefined }>>;
  /** Spouts are stopped while this is set. */
  readonly pending?: Pending | undefined;
  /** A replacement, which these supervisors prepare while the topology runs on. It then becomes a pending rebalance. */
  readonly staged?: { readonly release: Release; readonly supervisors: readonly string[] } | undefined;
  /** The latest replacement that came to nothing, by its release's id. */
  readonly rejected?: { readonly release: string; readonly error: string } | undefined;
}

export interface AssignedSeat extends Seat {
  /** Absent, as the address is, while the seat has no place. */
  readonly supervisor?: string | undefined;
  readonly pin?: Pin | undefined;
}

/** It is a `Roster`, and holds all that its run needs, so that a reader never pairs it with another run's spec. */
export interface Assignment {
  readonly run: string;
  readonly release: Release;
  readonly seats: readonly AssignedSeat[];
  /** Each component that runs once on each supervisor, with the ids of those that the run was planned for. */
  readonly homes?: readonly (readonly [component: string, supervisors: readonly string[]])[] | undefined;
  /** Where the state of this topology's name is, as the run was planned. */
  readonly stateHomes?: readonly StateHome[] | undefined;
}

/** A worker's latest beat, under `SUPERVISOR-PORT`. Its `timeMs` is by that machine's clock. */
export interface WorkerBeat extends Omit<Beat, "errors"> {
  readonly supervisor: string;
  readonly host: string;
}

export interface ErrorRecord extends TaskFault {
  readonly host: string;
  readonly port: number;
}

/** How far a supervisor is with a release: fetching, unpacking, installing libraries and building. */
export type Preparation =
  { readonly state: "preparing" | "ready" } | { readonly state: "failed"; readonly error: string };

/** One supervisor's report on one topology, by release id. */
export interface PreparationReport {
  readonly host: string;
  readonly releases: Readonly<Record<string, Preparation>>;
}

export function spoutsRun({ status, pending }: StormRecord): boolean {
  return status === "ACTIVE" && pending === undefined;
}
