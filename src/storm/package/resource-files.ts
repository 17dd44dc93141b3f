import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { InvalidTopologyError, refuse } from "../../topology/problem.ts";
import { MAX_BYTES, MAX_FILES } from "../jar/unpack-jar.ts";
import { readText } from "../text-file.ts";
import { OWN_FOLDER } from "./manifest.ts";

export const IGNORE_FILE = ".shamalignore";

/** Secrets, installed libraries, local state and tools' litter. A `!` line of the ignore file takes one back. */
const LEFT_OUT = [
  ...[".env", ".env.*", "*.env", ".envrc", ".ssh", ".aws", ".netrc", ".npmrc", ".pypirc"],
  ...[".gnupg", ".kube", ".docker", ".git-credentials", ".pgpass", "*.keytab", "*.jks", "*.keystore"],
  ...["*.pem", "*.key", "*.p12", "*.pfx", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"],
  ...[".venv", "node_modules", ".bundle", "__pycache__", "*.pyc", ".*_cache", ".tox", ".ipynb_checkpoints"],
  ...[".shamal/", "storm-local/"],
  ...[".git", ".hg", ".svn", ".idea", ".vscode", ".DS_Store", "*.swp", "*~", "/*.jar", IGNORE_FILE],
];
/** Marks a virtual environment, whatever its name. */
const ENVIRONMENT_MARKS = ["pyvenv.cfg", "conda-meta"];
/** A folder of such a name is part of a project, whose ignore file lies beside it. */
const SUBFOLDERS = ["resources", "src"];

export interface ResourceFile {
  /** Within the resources folder. */
  readonly name: string;
  readonly path: string;
  readonly bytes: number;
  readonly executable: boolean;
}

export interface ResourceFiles {
  readonly files: readonly ResourceFile[];
  /** A folder's name ends in `/`. */
  readonly leftOut: readonly string[];
}

/** What goes into a jar from a resources folder, in order of name. Links are followed. `output` is the jar itself. */
export async function collectResources(resources: string, output: string): Promise<ResourceFiles> {
  const rules = await rulesFor(resources);
  const files: ResourceFile[] = [];
  const leftOut: string[] = [];
  let totalBytes = 0;
  const fix = `Name what the topology does not need in ${IGNORE_FILE}.`;

  function take(name: string, ancestors: readonly string[]): void {
    const path = join(resources, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    const shown = stats?.isDirectory() ? `${name}/` : name;
    if (path === output || rules.leavesOut(shown)) return void leftOut.push(shown);
    if (!stats) refuse(`this link leads to nothing. Remove it, or name it in ${IGNORE_FILE}.`, { file: path });
    if (name === OWN_FOLDER) refuse("this name is reserved within a jar. Rename it.", { file: path });
    if (name.includes("\\")) refuse("a jar cannot hold a name with a backslash. Rename it.", { file: path });
    if (stats.isDirectory()) {
      const real = realpathSync(path);
      if (ancestors.includes(real)) refuse(`this link leads to a folder around it. ${fix}`, { file: path });
      const isEnvironment = ENVIRONMENT_MARKS.some((mark) => existsSync(join(path, mark)));
      if (isEnvironment && !rules.takesBack(shown)) return void leftOut.push(shown);
      for (const each of readdirSync(path).sort()) takeOrRefuse(`${name}/${each}`, [...ancestors, real]);
    } else if (stats.isFile()) {
      accessSync(path, constants.R_OK);
      totalBytes += stats.size;
      files.push({ name, path, bytes: stats.size, executable: (stats.mode & 0o100) !== 0 });
      if (files.length > MAX_FILES)
        refuse(`this folder has more files than the limit of ${MAX_FILES}. ${fix}`, { file: resources });
      if (totalBytes > MAX_BYTES) refuse(`this folder holds more than the limit of 8 GiB. ${fix}`, { file: resources });
    } else {
      leftOut.push(shown);
    }
  }

  function takeOrRefuse(name: string, ancestors: readonly string[]): void {
    try {
      take(name, ancestors);
    } catch (error) {
      if (error instanceof InvalidTopologyError) throw error;
      refuse(`this cannot be read (${(error as NodeJS.ErrnoException).code}). ${fix}`, { file: join(resources, name) });
    }
  }

  for (const name of readdirSync(resources).sort()) takeOrRefuse(name, [realpathSync(resources)]);
  return { files, leftOut };
}

/** The ignore file is in the resources folder, or beside it, and its patterns start from where it is. */
async function rulesFor(resources: string) {
  const prefix = basename(resources);
  const [own, beside] = await Promise.all(
    [resources, join(resources, "..")].map((folder, level) =>
      level === 0 || SUBFOLDERS.includes(prefix) ? readRules(join(folder, IGNORE_FILE)) : undefined,
    ),
  );
  const defaults = ignore().add(LEFT_OUT);
  const verdicts = (name: string) => [own?.test(name), beside?.test(`${prefix}/${name}`)];
  const takesBack = (name: string) => verdicts(name).some((verdict) => verdict?.unignored);
  // The walk has passed every folder above, so the defaults look at the last part alone.
  const lastPart = (name: string) => (/\/./.test(name) ? name.replace(/^.*\/(?=.)/s, "folder/") : name);
  return {
    takesBack,
    leavesOut: (name: string) =>
      verdicts(name).some((verdict) => verdict?.ignored) || (defaults.ignores(lastPart(name)) && !takesBack(name)),
  };
}

async function readRules(file: string): Promise<Ignore | undefined> {
  if (!existsSync(file)) return undefined;
  const result = await readText(file);
  return "text" in result
    ? ignore({ ignorecase: false }).add(result.text)
    : refuse(`this file ${result.fault}`, { file });
}
