import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";

/** Removes the files that have not been written for `ageMs`, but those named in `kept`. */
export async function removeOldFiles(
  folder: string,
  ageMs: number,
  kept: ReadonlySet<string> = new Set(),
): Promise<void> {
  for (const name of await readdir(folder)) {
    if (kept.has(name)) continue;
    const path = join(folder, name);
    // A file in the making may have been renamed since it was listed.
    const stats = await stat(path).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > ageMs) await rm(path, { force: true, recursive: true });
  }
}
