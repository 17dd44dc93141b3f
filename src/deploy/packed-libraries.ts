import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { findLibraryList, installerPath, LIBRARY_KINDS } from "../multilang/libraries.ts";
import { OWN_FOLDER } from "../storm/package/manifest.ts";
import type { ResourceFile } from "../storm/package/resource-files.ts";
import { refuse } from "../topology/problem.ts";
import { settingsOf } from "../topology/settings.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import type { Loaded } from "../worker/load.ts";

interface PackedLibraries {
  readonly files: readonly ResourceFile[];
  /** The settings that name the lists, at their places in the jar. */
  readonly config: ConfigSpec;
}

/** Has each installer write its list under `scratch`, and with `vendor` the libraries too. */
export async function packLibraries(
  { blueprint, requirements }: Loaded,
  resources: string,
  scratch: string,
  vendor: boolean,
): Promise<PackedLibraries> {
  const settings = settingsOf({ "shamal.python.requirements": requirements ?? null, ...blueprint.spec.config });
  const config: Record<string, string> = {};
  for (const { setting, language, interpreter, installer, listName } of LIBRARY_KINDS) {
    const list = settings[setting];
    if (list === null) continue;
    const folder = join(scratch, OWN_FOLDER, language);
    mkdirSync(folder, { recursive: true });
    const args = [installerPath(installer), findLibraryList(resources, list), folder, ...(vendor ? ["--vendor"] : [])];
    await promisify(execFile)(interpreter, args).catch(({ code, stderr }) => {
      const reason = code === "ENOENT" ? `packing it needs ${interpreter}, which is not installed.` : stderr.trim();
      refuse(`config "${setting}": ${reason}`, blueprint.locate(["config", setting]));
    });
    config[setting] = `${OWN_FOLDER}/${language}/${listName}`;
  }
  const paths = readdirSync(scratch, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  const fileAt = (path: string) => ({
    name: relative(scratch, path),
    path,
    bytes: statSync(path).size,
    executable: false,
  });
  return { files: paths.sort().map(fileAt), config };
}
