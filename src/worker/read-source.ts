import { statSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { fileFault } from "../storm/text-file.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import { evaluate } from "../topology/evaluate.ts";
import { refuse } from "../topology/problem.ts";
import type { ConfigSpec } from "../topology/spec.ts";

export interface ReadOptions {
  /** Overrides the topology's own config, and is what a function of config is given. */
  readonly config?: ConfigSpec | undefined;
  /** A Java properties file, for `${key}` in YAML. */
  readonly filter?: string | undefined;
  /** Whether `${ENV-NAME}` in YAML reads the environment. */
  readonly envFilter?: boolean | undefined;
  /** For a streamparse project: one of the `envs` of its config.json. */
  readonly environment?: string | undefined;
}

export type Exports = Readonly<Record<string, unknown>>;

/** A topology as its front end read it. */
export interface Written {
  readonly blueprint: Blueprint;
  /** The children's working directory, as an absolute path. */
  readonly resources: string;
  /** The Python libraries that its project lists for other machines. Here, the active environment serves. */
  readonly requirements?: string;
  /** Where its native code is, for packaging: one module that builds it all, the modules that it names, or a jar of ours. */
  readonly code?: { readonly topology: string } | { readonly modules: ReadonlyMap<string, Exports> } | "packaged";
}

const YAML_EXTENSIONS = [".yaml", ".yml"];
const MODULE_EXTENSIONS = [".ts", ".mts", ".js", ".mjs"];
const STREAMPARSE_EXTENSION = ".py";
export const JAR_EXTENSION = ".jar";

// Start-up time counts, so each front end is imported only where needed.
export async function readSourceFile(file: string, options: ReadOptions): Promise<Written> {
  const extension = extname(file).toLowerCase();
  const fault = fileFault(file);
  if (fault) refuse(`this file ${fault}`, { file });
  const resources = resourcesBeside(file);
  if (YAML_EXTENSIONS.includes(extension)) return readYaml(file, options, resources, resources);
  if (extname(file) === STREAMPARSE_EXTENSION) {
    refuseFilters(file, options, "Set values with -c.");
    return (await import("../storm/streamparse/read-streamparse.ts")).readStreamparse(file, options);
  }
  if (!MODULE_EXTENSIONS.includes(extname(file))) {
    const known = [...YAML_EXTENSIONS, ...MODULE_EXTENSIONS, STREAMPARSE_EXTENSION, JAR_EXTENSION];
    refuse(`a topology's file name must end in one of ${known.join(" ")}`, { file });
  }
  refuseFilters(file, options, "Export a function of config, and pass it values with -c.");
  const module = await importModule(resolve(file));
  if (!("default" in module)) refuse("there is no default export. Write: export default topology(...)", { file });
  const blueprint = await evaluate(module.default, options.config ?? {}, "the default export", { file });
  return { blueprint, resources, code: { topology: resolve(file) } };
}

/** `classpath` is the folder in which an include with `resource: true` is looked for. */
export async function readYaml(
  file: string,
  options: ReadOptions,
  resources: string,
  classpath: string,
): Promise<Written> {
  const { readFlux } = await import("../storm/flux.ts");
  const modules = new Map<string, Exports>();
  const importAndNote = async (path: string) => {
    const exports = await importModule(path);
    modules.set(path, exports);
    return exports;
  };
  const { config, filter, envFilter } = options;
  const blueprint = await readFlux(file, { config, filter, envFilter, classpath, importModule: importAndNote });
  return { blueprint, resources, code: { modules } };
}

export function refuseFilters(file: string, { filter, envFilter }: ReadOptions, instead: string): void {
  if (filter !== undefined || envFilter) refuse(`filters apply only to YAML. ${instead}`, { file });
}

async function importModule(file: string): Promise<Exports> {
  const { importUserModule } = await import("./user-modules.ts");
  return importUserModule(file);
}

export function resourcesBeside(file: string): string {
  const folder = dirname(resolve(file));
  const resources = join(folder, "resources");
  return statSync(resources, { throwIfNoEntry: false })?.isDirectory() ? resources : folder;
}
