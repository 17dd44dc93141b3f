import { mkdirSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Reaper } from "./reaper.ts";

/** What all the children of one host share: a scratch folder and the reaper. Both are made on first use. */
export class Nursery {
  #shared: { readonly scratch: string; readonly reaper: Reaper } | undefined;
  #children = 0;

  /** A folder of the child's own, which serves as its `pidDir`. */
  admit(): { readonly folder: string; readonly reaper: Reaper } {
    if (!this.#shared) {
      const scratch = mkdtempSync(join(tmpdir(), "shamal-"));
      this.#shared = { scratch, reaper: new Reaper(scratch) };
    }
    const folder = join(this.#shared.scratch, String(++this.#children));
    // Recursive, since cleaners of the temporary folder remove the scratch folder of a long run.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return { folder, reaper: this.#shared.reaper };
  }

  async close(): Promise<void> {
    if (!this.#shared) return;
    await rm(this.#shared.scratch, { recursive: true, force: true });
    this.#shared.reaper.close();
  }
}
