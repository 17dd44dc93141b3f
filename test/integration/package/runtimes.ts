// The runtimes that the package supports, each as on a machine that has no other.
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import process from "node:process";
import { denoPath, nodeBinDir } from "../support/tools.ts";
import { temporaryFolder } from "./install.ts";

export interface Runtime {
  readonly name: string;
  readonly path: string;
  /** The command, from a project that has installed it. */
  readonly shamal: readonly string[];
}

/** A folder with every program on PATH but Node's. A runtime that is not installed then fails its tests. */
function programsWithoutNode(): string {
  const folder = temporaryFolder("shamal-path-");
  const taken = new Set(["node", "nodejs", "npm", "npx", "deno", "shamal"]);
  for (const source of process.env.PATH.split(delimiter).filter(existsSync)) {
    for (const name of readdirSync(source).filter((each) => !taken.has(each))) {
      symlinkSync(join(source, name), join(folder, name));
      taken.add(name);
    }
  }
  return folder;
}

const programs = programsWithoutNode();
const pathWith = (folder: string) => [folder, programs].join(delimiter);

export const RUNTIMES: readonly Runtime[] = [
  { name: "Node 20", path: pathWith(nodeBinDir(20)), shamal: ["node_modules/.bin/shamal"] },
  { name: "Node 24", path: pathWith(nodeBinDir(24)), shamal: ["node_modules/.bin/shamal"] },
  { name: "Deno", path: pathWith(dirname(denoPath)), shamal: ["deno", "run", "-A", "node_modules/.bin/shamal"] },
];
