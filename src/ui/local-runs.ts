// The runs on this machine that serve a UI, so that a command can find one by its topology's name.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { cacheFolder } from "../multilang/cache-folder.ts";
import { isRunning, markOf, type ProcessMark } from "../state/process-mark.ts";

const VERSION = 1;

interface Entry {
  readonly version: number;
  readonly name: string;
  readonly url: string;
  readonly mark: ProcessMark;
}

/** Returns the way to take it off the list. */
export function listRun(name: string, url: string): () => void {
  const file = join(folder(), `${process.pid}.json`);
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify({ version: VERSION, name, url, mark: markOf(process.pid) }));
  return () => rmSync(file, { force: true });
}

export function urlsOfRuns(name: string): string[] {
  const files = attempt(() => readdirSync(folder())) ?? [];
  return files.flatMap((each) => {
    const file = join(folder(), each);
    const entry = attempt((): Entry => JSON.parse(readFileSync(file, "utf8")));
    if (entry?.version !== VERSION) return [];
    if (isRunning(entry.mark)) return entry.name === name ? [entry.url] : [];
    rmSync(file, { force: true });
    return [];
  });
}

function folder(): string {
  return join(cacheFolder(), "runs");
}

/** The folder may be absent, and a run may be writing or removing its file. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
