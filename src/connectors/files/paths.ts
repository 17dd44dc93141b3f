import type { Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { glob, isDynamicPattern } from "tinyglobby";
import { z } from "zod";
import { StartError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { describe } from "../../topology/describe.ts";
import { ownerOf, partitionOf } from "../../values/partition.ts";

export const pathOption = z
  .union([z.string().min(1), z.array(z.string().min(1)).min(1)], { error: "a path or a glob, or a list of them" })
  .transform((paths) => [paths].flat())
  .describe("A file, a folder or a glob such as `logs/**/*.gz`, or a list of them. Relative to the working directory.");

export interface Found {
  readonly path: string;
  readonly stats: Stats;
}

const { compare } = new Intl.Collator("en", { numeric: true });

/** Undefined if nothing is there. */
export async function statOf(path: string): Promise<Stats | undefined> {
  try {
    return await stat(path);
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** The files that `patterns` name, each once, by pattern and then by name, with `part-2` before `part-10`. */
export async function findFiles(patterns: readonly string[]): Promise<Found[]> {
  const paths = new Set((await Promise.all(patterns.map(expand))).flat());
  const found = await Promise.all([...paths].map(async (path) => ({ path, stats: await statOf(path) })));
  return found.filter((each): each is Found => each.stats !== undefined);
}

/** A pattern that finds nothing is more often a mistake than an empty input. An empty folder is taken at its word. */
export async function findAll(patterns: readonly string[]): Promise<Found[]> {
  const files = new Map<string, Found>();
  for (const pattern of patterns) {
    const found = await findFiles([pattern]);
    if (found.length === 0 && !(await statOf(pattern))) {
      throw new StartError(`there is no file ${describe(pattern)} (${resolve(pattern)}). Correct the option "path"`);
    }
    for (const file of found) files.set(file.path, file);
  }
  return [...files.values()];
}

/** A name that exists is taken as it is, whatever brackets it has. */
async function expand(pattern: string): Promise<string[]> {
  const stats = await statOf(pattern);
  if (stats && !stats.isDirectory()) return [resolve(pattern)];
  const parts = pattern.split("/");
  let fixed = parts.length;
  const folderOf = () => (fixed === 0 ? "." : `${parts.slice(0, fixed).join("/")}/`);
  while (fixed > 0 && !(await statOf(folderOf()))) fixed--;
  const rest = parts.slice(fixed).join("/") || "*";
  if (!isDynamicPattern(rest)) return [];
  const paths = await glob(rest, { cwd: resolve(folderOf()), absolute: true, expandDirectories: false });
  return paths.sort(compare);
}

/** Files are shared among tasks by name, unless each task has a machine to itself. */
export function isOwn(name: string, { settings, taskIndex, taskCount }: HostContext): boolean {
  return settings["shamal.placement.each"] || ownerOf(partitionOf([name], [0]), taskCount) === taskIndex;
}

/** For a spout that waits for files, where a misspelt path would be silence. */
export async function warnOfAbsent(patterns: readonly string[], { log, taskIndex }: HostContext): Promise<void> {
  for (const pattern of taskIndex === 0 ? patterns : []) {
    const isThere = (await statOf(pattern)) !== undefined || (await expand(pattern)).length > 0;
    if (!isThere) log.warn(`nothing is at ${resolve(pattern)} yet. Waiting for it`);
  }
}
