import { mkdirSync, openSync, statSync } from "node:fs";
import { copyFile, readdir, rm, stat, truncate } from "node:fs/promises";
import { dirname, join } from "node:path";
import { folderName, foldersIn } from "./local-file.ts";

const LOG_FILE = "worker.log";
const MAX_LOG_BYTES = 100 * 2 ** 20;

/** Workers write straight to their files, so that they need no supervisor. The layout is Storm's. */
export class WorkerLogs {
  readonly #folder: string;

  constructor(logDir: string) {
    this.#folder = join(logDir, "workers-artifacts");
    mkdirSync(this.#folder, { recursive: true });
  }

  pathOf(topologyId: string, port: number): string {
    return join(this.#folder, folderName(topologyId), String(port), LOG_FILE);
  }

  /** Gives a descriptor. */
  open(topologyId: string, port: number): number {
    const path = this.pathOf(topologyId, port);
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, "a", 0o640);
  }

  /** Rolls large files over, and removes the logs of a topology that is gone, once `keepMs` have passed in silence. */
  async tidy(topologyIds: ReadonlySet<string>, keepMs: number): Promise<void> {
    const live = new Set([...topologyIds].map(folderName));
    for (const name of foldersIn(this.#folder)) {
      const folder = join(this.#folder, name);
      const files = (await readdir(folder, { recursive: true })).map((path) => join(folder, path));
      if (live.has(name)) await Promise.all(files.filter((path) => path.endsWith(LOG_FILE)).map(roll));
      else if (files.every((path) => statSync(path).mtimeMs < Date.now() - keepMs))
        await rm(folder, { recursive: true });
    }
  }
}

/** A worker keeps its file open, so it is copied and emptied, not renamed. */
async function roll(path: string): Promise<void> {
  if ((await stat(path)).size < MAX_LOG_BYTES) return;
  await copyFile(path, `${path}.1`);
  await truncate(path);
}
