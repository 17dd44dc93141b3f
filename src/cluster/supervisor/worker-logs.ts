import { mkdirSync, openSync, statSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { LOG_FILE, type LogLimits, rollIfFull } from "../../observe/logs/roll.ts";
import { folderName, foldersIn } from "./folders.ts";

/** It has a folder for each topology. The layout is Storm's. */
export function artifactsFolder(logDir: string): string {
  return join(logDir, "workers-artifacts");
}

export function logFileOf(logDir: string, topologyId: string, port: number): string {
  return join(artifactsFolder(logDir), folderName(topologyId), String(port), LOG_FILE);
}

/** Workers write straight to their files, and roll them over, so that they need no supervisor. */
export class WorkerLogs {
  readonly #logDir: string;
  readonly #limits: LogLimits;

  constructor(logDir: string, limits: LogLimits) {
    this.#logDir = logDir;
    this.#limits = limits;
    mkdirSync(artifactsFolder(logDir), { recursive: true });
  }

  pathOf(topologyId: string, port: number): string {
    return logFileOf(this.#logDir, topologyId, port);
  }

  /** Gives a descriptor. */
  open(topologyId: string, port: number): number {
    const path = this.pathOf(topologyId, port);
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, "a", 0o640);
  }

  /** Rolls overgrown files, and removes the logs of a topology that is gone, once `keepMs` have passed in silence. */
  async tidy(topologyIds: ReadonlySet<string>, keepMs: number): Promise<void> {
    const live = new Set([...topologyIds].map(folderName));
    const artifacts = artifactsFolder(this.#logDir);
    for (const name of foldersIn(artifacts)) {
      const folder = join(artifacts, name);
      const files = (await readdir(folder, { recursive: true })).map((path) => join(folder, path));
      if (live.has(name)) this.#rollOvergrown(files);
      else if (files.every((path) => statSync(path).mtimeMs < Date.now() - keepMs))
        await rm(folder, { recursive: true });
    }
  }

  /** For what a worker does not roll itself: it is of an earlier version, or another process writes to its stderr. */
  #rollOvergrown(files: readonly string[]): void {
    const limits = { ...this.#limits, maxBytes: 2 * this.#limits.maxBytes };
    for (const file of files) if (file.endsWith(LOG_FILE)) rollIfFull({ file, ...limits });
  }
}
