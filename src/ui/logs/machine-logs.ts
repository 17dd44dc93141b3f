import { join } from "node:path";
import { folderName } from "../../cluster/supervisor/folders.ts";
import { artifactsFolder } from "../../cluster/supervisor/worker-logs.ts";
import { type FolderScan, realFoldersIn, scanFolder } from "../../observe/logs/folder-scan.ts";
import type { Scanned } from "../../observe/logs/scan.ts";
import { suggest } from "../../topology/suggest.ts";
import { SiteError } from "../site.ts";

/** An id is `NAME-COUNTER-SECONDS`. */
const ID = /^(.+)-\d+-(\d+)$/s;

/** The workers' logs on this machine. A path is only ever made of names that a folder lists, never of a request's text. */
export class MachineLogs {
  readonly #folder: string;

  constructor(logDir: string) {
    this.#folder = artifactsFolder(logDir);
  }

  /** Newest first. Those that have been killed are among them. */
  async topologies(): Promise<{ id: string; name: string }[]> {
    const secsOf = (id: string) => Number(ID.exec(id)?.[2] ?? 0);
    const ids = (await realFoldersIn(this.#folder)).sort((a, b) => secsOf(b) - secsOf(a));
    return ids.map((id) => ({ id, name: ID.exec(id)?.[1] ?? id }));
  }

  /** `reference` is an id, or a name, which means its latest submission. Rejects with a `SiteError`. */
  async scan(reference: string, host: string, scan: FolderScan): Promise<Scanned> {
    const all = await this.topologies();
    const wanted = [reference, folderName(reference)];
    const found = all.find(({ id }) => wanted.includes(id)) ?? all.find(({ name }) => wanted.includes(name));
    if (found) return scanFolder(join(this.#folder, found.id), host, scan);
    const names = [...new Set(all.map(({ name }) => name))];
    throw new SiteError(
      "unknown",
      `this machine has no logs of a topology "${reference}". ${suggest(reference, names)}`,
    );
  }
}
