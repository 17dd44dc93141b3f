import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { refuse } from "../topology/problem.ts";
import { Reaper } from "./reaper.ts";

/** Returns the real path of a new temporary folder. Throws an `InvalidTopologyError`. */
export function makeScratchFolder(purpose: string): string {
  try {
    return realpathSync(mkdtempSync(join(tmpdir(), `shamal-${purpose}-`)));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return refuse(`no temporary folder can be made here (${code}). Set TMPDIR to another folder.`, { file: tmpdir() });
  }
}

/** Removes `path` when the work ends, or the process does: Ctrl-C runs no `finally`. */
export async function removingAfterwards<T>(path: string, work: (path: string) => Promise<T>): Promise<T> {
  const reaper = new Reaper(path);
  try {
    return await work(path);
  } finally {
    await rm(path, { recursive: true, force: true }).finally(() => reaper.close());
  }
}

export async function inScratchFolder<T>(purpose: string, work: (folder: string) => Promise<T>): Promise<T> {
  return removingAfterwards(makeScratchFolder(purpose), work);
}
