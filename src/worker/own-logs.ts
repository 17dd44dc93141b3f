import { dirname } from "node:path";
import { type FolderScan, logName, scanFolder } from "../observe/logs/folder-scan.ts";
import type { Scanned } from "../observe/logs/scan.ts";
import type { Orders } from "./orders.ts";

/** A worker reads its own log, and those that earlier workers of its topology left on its machine. */
export async function scanOwnLogs({ log, roster, seat }: Orders, scan: FolderScan): Promise<Scanned> {
  const address = roster.seats[seat]?.address;
  if (!log || !address) return { stretches: [], problems: [] };
  const skip = scan.skip.filter((name) => name !== logName(address));
  return scanFolder(dirname(dirname(log.file)), address.host, { ...scan, skip });
}
