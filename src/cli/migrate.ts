import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import process from "node:process";
import { reasonOf } from "../connectors/shared/retry.ts";
import { plural } from "../engine/errors.ts";
import { migrateFlux } from "../storm/migrate/migrate.ts";
import { fileFault } from "../storm/text-file.ts";
import { InvalidTopologyError, type Problem, refuse } from "../topology/problem.ts";
import { type FluxFiles, OpenJar } from "../worker/read-jar.ts";
import { JAR_EXTENSION, resourcesBeside } from "../worker/read-source.ts";
import { EXIT } from "./exit-status.ts";
import { type LoadFlags, reportProblems } from "./load.ts";
import type { Output } from "./output.ts";

export interface MigrateFlags extends Pick<LoadFlags, "filter" | "envFilter" | "topology"> {
  readonly out?: string;
}

/** `shamal migrate`. Returns the exit status, which is clean only if nothing is left to do. */
export async function migrateCommand(file: string, flags: MigrateFlags, output: Output): Promise<number> {
  output.openLog("info");
  const jar = extname(file).toLowerCase() === JAR_EXTENSION ? new OpenJar(file) : undefined;
  const shown = (problems: readonly Problem[]) => problems.map((problem) => jar?.shown(problem) ?? problem);
  try {
    const flux = jar ? await jar.findFlux({ flux: flags.topology, filter: flags.filter }) : onDisk(file, flags);
    const { yaml, todos, warnings } = await migrateFlux(flux.yaml, { ...flux, envFilter: flags.envFilter });
    if (flags.out === undefined) process.stdout.write(yaml);
    else writeProject(flags.out, yaml, flux.resources);
    if (todos.length === 0) return reportProblems(new InvalidTopologyError([], shown(warnings)), output) ?? EXIT.clean;
    const rest = { message: `the YAML is written, with ${plural(todos.length, "TODO comment")} to resolve.` };
    throw new InvalidTopologyError([...todos, rest], warnings);
  } catch (error) {
    if (!(error instanceof InvalidTopologyError)) throw error;
    return (
      reportProblems(new InvalidTopologyError(shown(error.problems), shown(error.warnings)), output) ?? EXIT.unclean
    );
  } finally {
    jar?.release();
  }
}

function onDisk(file: string, { filter, topology }: MigrateFlags): FluxFiles {
  const fault = fileFault(file);
  if (fault) refuse(`this file ${fault}`, { file });
  if (!/\.ya?ml$/i.test(file)) refuse("migrate takes a Flux file, ending in .yaml or .yml, or a .jar.", { file });
  if (topology !== undefined) refuse("--topology chooses a file of a jar, and this is no jar.", { file });
  const resources = resourcesBeside(file);
  return { yaml: file, filter, resources, classpath: resources };
}

/** Only a folder named `resources` is copied: without one, scripts lie among whatever else is beside the file. */
function writeProject(folder: string, yaml: string, resources: string): void {
  const [file, copy] = [join(folder, "topology.yaml"), join(folder, "resources")];
  const hasResources = /[\\/]resources$/.test(resources) && existsSync(resources);
  const taken = [file, ...(hasResources ? [copy] : [])].find((path) => existsSync(path));
  if (taken) refuse("this is there already, and is not overwritten. Give --out another folder.", { file: taken });
  try {
    mkdirSync(folder, { recursive: true });
    if (hasResources) cpSync(resources, copy, { recursive: true });
    writeFileSync(file, yaml);
  } catch (error) {
    refuse(`this folder cannot be written: ${reasonOf(error)}`, { file: folder });
  }
}
