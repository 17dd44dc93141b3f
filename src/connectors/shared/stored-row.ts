// How the stores on servers spell a table's name and a row. This is a stored format.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { ExplainedError, StartError } from "../../engine/errors.ts";
import {
  DELETION_KEPT_MS,
  type StateChange,
  type StateKey,
  type StateRow,
  type TableName,
} from "../../topology/state-store.ts";

const VERSION = 1;

export const prefixOption = z.string().min(1).default("shamal").describe("Begins the name of every key.");

/** What the names of a table's keys begin with. No two tables share one. */
export function tableKey(prefix: string, { topology, table }: TableName): string {
  return [prefix, ...[topology, table].map((name) => name.replace(/[%:]/g, encodeURIComponent))].join(":");
}

/** When the server may forget a change. A deletion is a row without a value, which is kept a while for its stamp. */
export function expiryOf({ value, expiresMs }: StateChange): number | undefined {
  return value === undefined ? Date.now() + DELETION_KEPT_MS : expiresMs;
}

/** `STAMP EXPIRY VALUE`, with `-` for no expiry. */
export function spellRow(change: StateChange, stamp: number): string {
  return `${stamp} ${expiryOf(change) ?? "-"} ${change.value ?? ""}`;
}

/** Undefined if it is absent or has expired. */
function parseRow(text: string | null | undefined) {
  if (typeof text !== "string") return undefined;
  const [stamp = "", expiry = ""] = text.split(" ", 2);
  const expiresMs = expiry === "-" ? undefined : Number(expiry);
  if (expiresMs !== undefined && expiresMs <= Date.now()) return undefined;
  return { stamp: Number(stamp), expiresMs, value: text.slice(stamp.length + expiry.length + 2) };
}

export function mayReplace(text: string | undefined, stamp: number): boolean {
  return (parseRow(text)?.stamp ?? stamp) <= stamp;
}

export function readRow({ partition, key }: StateKey, text: string | null | undefined): StateRow | undefined {
  const row = parseRow(text);
  return row?.value ? { partition, key, value: row.value, expiresMs: row.expiresMs } : undefined;
}

/** A table's marker is stored when the table is made. If it is ever gone or different, so is the table. */
export function newMarker(): string {
  return `${VERSION} ${randomUUID()}`;
}

export function checkMarker(marker: string, table: string, server: string): void {
  const [version] = marker.split(" ");
  if (version === String(VERSION)) return;
  throw new StartError(`${table} in ${server} has the format ${version}, and this Shamal reads ${VERSION}. Upgrade it`);
}

export class TableLost extends ExplainedError {
  constructor(table: string, server: string) {
    super(`${table} is gone from ${server}, which was flushed, or restarted without its data, or has evicted it`);
  }
}
