import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Files, scratchFolder } from "../support/scratch-folder.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A reader's folder: these files, with Shamal installed. */
export function project(files: Files = {}): string {
  const folder = scratchFolder(files);
  mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
  symlinkSync(ROOT, join(folder, "node_modules/shamal"));
  symlinkSync(join(ROOT, "dist/cli/main.js"), join(folder, "node_modules/.bin/shamal"));
  return folder;
}
