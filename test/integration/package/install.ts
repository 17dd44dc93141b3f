// The two ways to install the package in another project.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import manifest from "../../../package.json";
import { projectDir } from "../support/tools.ts";

/** What the build of a source file that has since gone would leave behind. */
export const STALE_FILE = "dist/since-renamed.js";

/** Removed after the file's tests. */
export function temporaryFolder(prefix = "shamal consumer é-"): string {
  const folder = mkdtempSync(join(tmpdir(), prefix));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

export async function succeedIn(cwd: string, [program, ...args]: readonly string[], env = process.env) {
  try {
    return await promisify(execFile)(program, args, { cwd, env, timeout: 500_000 });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

export async function tarball(folder: string): Promise<string> {
  mkdirSync(join(projectDir, "dist"), { recursive: true });
  writeFileSync(join(projectDir, STALE_FILE), "");
  await succeedIn(folder, ["npm", "pack", projectDir]);
  return `./shamal-${manifest.version}.tgz`;
}

/** Of a new repository, so that it holds what is not yet committed too. */
export async function gitUrl(folder: string): Promise<string> {
  const options = [`--git-dir=${folder}`, `--work-tree=${projectDir}`, "-c", "user.name=t", "-c", "user.email=t@t"];
  for (const step of ["init", "add --all", "commit --no-gpg-sign --message=all"])
    await succeedIn(projectDir, ["git", ...options, ...step.split(" ")]);
  return `git+file://${folder}`;
}

/** Also copies the examples out, to stand for the user's own code. */
export async function install(project: string, ...packages: string[]): Promise<void> {
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
  await succeedIn(project, ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...packages]);
  cpSync(join(project, "node_modules/shamal/examples"), join(project, "examples"), { recursive: true });
}

/** The digest of each file that was installed in a project. */
export function filesOf(project: string): Record<string, string> {
  const installed = join(project, "node_modules/shamal");
  const digestOf = (file) =>
    createHash("sha1")
      .update(readFileSync(join(installed, file)))
      .digest("hex");
  const files = readdirSync(installed, { recursive: true }).filter((file) => statSync(join(installed, file)).isFile());
  return Object.fromEntries(files.map((file) => [file, digestOf(file)]));
}
