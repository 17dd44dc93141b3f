// A worker and whoever started it talk through two files in the worker's folder, so that either outlives the other.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { ComponentStats } from "../engine/summary.ts";
import { attempt } from "../multilang/attempt.ts";
import type { RolledLog } from "../observe/logs/roll.ts";
import type { LogLevel } from "../topology/component.ts";
import type { Access } from "../transport/access.ts";
import type { Roster } from "../transport/roster.ts";
import type { StateFolder } from "./stores.ts";
import { readVersioned, writeVersioned } from "./versioned-file.ts";

export const ORDERS_FILE = "orders.json";
export const BEAT_FILE = "beat.json";
const VERSION = 1;

/** What a worker is to do. While it runs, it follows changes of `roster`'s addresses and epochs, `active`, `logLevels` and `log`. */
export interface Orders {
  /** From `encodeSpec`. Secrets in it are references. */
  readonly spec: string;
  /** The children's working directory. Builds have been run in it. */
  readonly resources: string;
  /**
   * Where native code comes from: the package in `resources`, or a file that is loaded with these options.
   * `given` is the `-c` of the run or the submission, as JSON.
   */
  readonly code?:
    | { readonly given: string; readonly file?: string; readonly options?: Readonly<Record<string, unknown>> }
    | undefined;
  /** What children see as `storm.id`. */
  readonly topologyId: string;
  readonly roster: Roster;
  /** An index into the roster's seats. */
  readonly seat: number;
  /** Port 0 takes a free one, which the beat then names. */
  readonly listen: { readonly host: string; readonly port: number };
  readonly access: Access;
  /** Whether its spouts are to run. */
  readonly active: boolean;
  /** By component id; the key `ROOT` is for all the rest. */
  readonly logLevels: Readonly<Record<string, LogLevel>>;
  /** On a cluster, the file that its stderr is. */
  readonly log?: RolledLog | undefined;
  readonly state?: StateFolder;
  /** The cluster's `ZooKeeperConfig`, for the `coordination` store. */
  readonly zookeeper?: object | undefined;
  readonly drpc?: DrpcOrders | undefined;
  /** Set by `shamal run`, which conducts the whole run, and which the worker does not outlive. */
  readonly local?: { readonly record?: string | undefined; readonly watch?: boolean | undefined };
}

/** The DRPC server of `shamal run`. */
export interface DrpcOrders {
  readonly server: { readonly host: string; readonly port: number };
  readonly access: Access;
}

export interface TaskFault {
  readonly component: string | undefined;
  readonly task: number | undefined;
  readonly message: string;
  /** Since 1970. */
  readonly timeMs: number;
}

/** Written every second once the worker listens, and once more if an error ends it. Counters start anew with a process. */
export interface Beat {
  readonly pid: number;
  readonly run: string;
  readonly seat: number;
  readonly epoch: number;
  readonly port: number;
  /** Since 1970. */
  readonly timeMs: number;
  readonly uptimeSecs: number;
  /** `running` means that every task has started. `stopped` follows a drain; the process then waits for SIGTERM. */
  readonly state: "starting" | "running" | "stopped" | "failed";
  /** Of this worker's tasks alone. */
  readonly components: readonly ComponentStats[];
  /** Tuples emitted, and deliveries made, on each stream of each task. */
  readonly streams: readonly (readonly [task: number, stream: string, emitted: number, transferred: number])[];
  /** The latest records of level `error`, oldest first. */
  readonly errors: readonly TaskFault[];
}

/** Makes the folder if need be. It is private, since the orders hold the cluster's secret. */
export function writeOrders(folder: string, orders: Orders): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  replace(join(folder, ORDERS_FILE), orders);
}

export function readOrders(folder: string): Orders | undefined {
  return read(join(folder, ORDERS_FILE));
}

export function writeBeat(folder: string, beat: Beat): void {
  replace(join(folder, BEAT_FILE), beat);
}

/** It may be that of an earlier process: check its pid. */
export function readBeat(folder: string): Beat | undefined {
  return read(join(folder, BEAT_FILE));
}

function replace(file: string, content: object): void {
  writeVersioned(file, VERSION, content, 0o600);
}

/** Both ends look again soon, so a file that cannot be read counts as absent. */
function read<T>(file: string): T | undefined {
  return attempt(() => readVersioned<T>(file, VERSION), undefined);
}
