// The runs on this machine that serve a UI, so that a command can find one by its topology's name.

import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { attempt } from "../multilang/attempt.ts";
import { cacheFolder } from "../multilang/cache-folder.ts";
import { isRunning, markOf, type ProcessMark } from "../state/process-mark.ts";
import { encodeVersioned, readVersioned } from "../worker/versioned-file.ts";

const VERSION = 1;

interface Entry {
  readonly name: string;
  readonly url: string;
  readonly mark: ProcessMark;
}

/** Returns the way to take it off the list. */
export function listRun(name: string, url: string): () => void {
  const file = join(folder(), `${process.pid}.json`);
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  writeFileSync(file, encodeVersioned(VERSION, { name, url, mark: markOf(process.pid) }));
  return () => rmSync(file, { force: true });
}

export function urlsOfRuns(name: string): string[] {
  // The folder may be absent, and a run may be writing or removing its file.
  const files = attempt(() => readdirSync(folder()), []);
  return files.flatMap((each) => {
    const file = join(folder(), each);
    const entry = attempt(() => readVersioned<Entry>(file, VERSION), undefined);
    if (!entry) return [];
    if (isRunning(entry.mark)) return entry.name === name ? [entry.url] : [];
    rmSync(file, { force: true });
    return [];
  });
}

function folder(): string {
  return join(cacheFolder(), "runs");
}
