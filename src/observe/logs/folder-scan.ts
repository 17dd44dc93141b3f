import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { scanFiles } from "./file-scan.ts";
import { LOG_FILE } from "./roll.ts";
import type { LogScan, Scanned, Stretch } from "./scan.ts";

export interface FolderScan extends LogScan {
  /** The names of logs that others will read. */
  readonly skip: readonly string[];
}

/** A link is not among them, so that nothing outside `folder` is reached through one. */
export async function realFoldersIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
    if (error.code !== "ENOENT") throw error;
    return [];
  });
  return entries.flatMap((entry) => (entry.isDirectory() ? [entry.name] : [])).sort();
}

/** Scans one topology's logs on one machine. `folder` has a folder for each port, whose log is named `HOST:PORT`. */
export async function scanFolder(folder: string, host: string, scan: FolderScan): Promise<Scanned> {
  const stretches: Stretch[] = [];
  const problems: string[] = [];
  for (const port of await realFoldersIn(folder)) {
    const log = logName({ host, port });
    if (!/^\d+$/.test(port) || scan.skip.includes(log)) continue;
    try {
      stretches.push(await scanFiles(join(folder, port, LOG_FILE), log, scan));
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      problems.push(`the log of ${log} cannot be read (${code ?? message}).`);
    }
  }
  return { stretches, problems };
}

export function logName({ host, port }: { readonly host: string; readonly port: number | string }): string {
  return `${host}:${port}`;
}

export function hostOfLog(name: string): string {
  return name.slice(0, name.lastIndexOf(":"));
}
