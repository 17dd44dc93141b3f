// Which run may write to a folder. The record is in the folder's database, so a commit checks it atomically.
import process from "node:process";
import { StartError } from "../../engine/errors.ts";
import { isRunning, markOf, type ProcessMark } from "../process-mark.ts";

/** The processes that share a folder. */
export interface Tenant {
  readonly id: string;
  /** The process that they do not outlive. Once it has gone, the folder is free, whatever is left of them. */
  readonly leader?: ProcessMark | undefined;
}

export interface Tenancy extends Tenant {
  /** The processes that have the folder open. */
  readonly users: readonly ProcessMark[];
}

/** The tenancy once this process has joined it, or has taken the place of one that is over. */
export function joined(folder: string, current: Tenancy | undefined, tenant: Tenant): Tenancy {
  if (isOrphaned(tenant)) throw evicted(folder);
  const users = current && !isOrphaned(current) ? current.users.filter(isRunning) : [];
  if (users[0] && current?.id !== tenant.id) throw inUse(folder, (current?.leader ?? users[0]).pid);
  return { ...tenant, users: [...users, markOf(process.pid) as ProcessMark] };
}

export function left(current: Tenancy): Tenancy {
  return { ...current, users: current.users.filter(({ pid }) => pid !== process.pid) };
}

export function inUse(folder: string, pid: number): StartError {
  const fix = "Stop that one first, or give each its own --state-dir.";
  return new StartError(`the state folder ${folder} is in use by another run, process ${pid}. ${fix}`);
}

export function evicted(folder: string): StartError {
  return new StartError(`the state folder ${folder} has passed to another run, so this one may not write to it.`);
}

function isOrphaned({ leader }: Tenant): boolean {
  return leader !== undefined && !isRunning(leader);
}
