import { statSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import process from "node:process";
import { type StormConf, withCurrentNames } from "../storm/storm-conf.ts";
import { fileFault } from "../storm/text-file.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import { type AnyTopology, blueprintOf } from "../topology/builder.ts";
import type { Config } from "../topology/component.ts";
import { describe, foreignPart } from "../topology/describe.ts";
import { InvalidTopologyError, type Location, type Problem } from "../topology/problem.ts";
import { plainConfig } from "../topology/settings.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { problemOfThrown } from "../topology/thrown.ts";
import { validate, warningsOf } from "../topology/validate.ts";

/** The path of a YAML, TypeScript or JavaScript file; a topology; or a function from config to one. */
export type TopologySource = string | AnyTopology | ((config: Config) => AnyTopology | Promise<AnyTopology>);

export interface LoadOptions {
  /** Lies beneath the topology's own config. */
  readonly base?: StormConf | undefined;
  /** Overrides the topology's own config, and is what a function of config is given. */
  readonly config?: ConfigSpec | undefined;
  /** Stands where a file name would in a problem with `config`. */
  readonly configOrigin?: string | undefined;
  /** A Java properties file, for `${key}` in YAML. */
  readonly filter?: string | undefined;
  /** Whether `${ENV-NAME}` in YAML reads the environment. */
  readonly envFilter?: boolean | undefined;
}

export interface Loaded {
  readonly blueprint: Blueprint;
  readonly warnings: Problem[];
  /** An absolute path. */
  readonly defaultResources: string;
}

const YAML_EXTENSIONS = [".yaml", ".yml"];
const MODULE_EXTENSIONS = [".ts", ".mts", ".js", ".mjs"];

/** Reads and validates a topology. Whatever is wrong with it is thrown as one `InvalidTopologyError`. */
export async function loadTopology(source: TopologySource, options: LoadOptions = {}): Promise<Loaded> {
  const isFile = typeof source === "string";
  const written = await (isFile ? readFile(source, options) : build(source, options, "the topology"));
  const blueprint = withConfig(written, options);
  const [problems, warnings] = [validate(blueprint), warningsOf(blueprint)];
  if (problems.length > 0) throw new InvalidTopologyError(problems, warnings);
  return { blueprint, warnings, defaultResources: isFile ? resourcesBeside(source) : process.cwd() };
}

// Start-up time counts, so the YAML parser and the TypeScript loader are each imported only where needed.
async function readFile(file: string, options: LoadOptions): Promise<Blueprint> {
  const { filter, envFilter } = options;
  const extension = extname(file).toLowerCase();
  const fault = fileFault(file);
  if (fault) refuse(`this file ${fault}`, { file });
  if (YAML_EXTENSIONS.includes(extension)) {
    const { readFlux } = await import("../storm/flux.ts");
    return readFlux(file, { filter, envFilter, resources: resourcesBeside(file), importModule });
  }
  if (!MODULE_EXTENSIONS.includes(extname(file))) {
    refuse(`a topology's file name must end in one of ${[...YAML_EXTENSIONS, ...MODULE_EXTENSIONS].join(" ")}`, {
      file,
    });
  }
  if (filter !== undefined || envFilter) {
    refuse("filters apply only to YAML. Export a function of config, and pass it values with -c.", { file });
  }
  const module = await importModule(resolve(file));
  if (!("default" in module)) refuse("there is no default export. Write: export default topology(...)", { file });
  return build(module.default, options, "the default export", { file });
}

async function importModule(file: string): Promise<Readonly<Record<string, unknown>>> {
  const { importUserModule } = await import("./user-modules.ts");
  return importUserModule(file);
}

async function build(source: unknown, { config = {} }: LoadOptions, what: string, at?: Location): Promise<Blueprint> {
  // Validation reports the entries that are left out here.
  const fit = Object.fromEntries(Object.entries(config).filter(([, value]) => !foreignPart(value)));
  let built: unknown;
  try {
    built = await (typeof source === "function" ? source(plainConfig(fit)) : source);
  } catch (error) {
    const { message, location } = problemOfThrown(error);
    refuse(message, location ?? at);
  }
  const found = `${what} ${typeof source === "function" ? "returned" : "is"} ${describe(built)}`;
  return blueprintOf(built) ?? refuse(`${found}. Give what topology() builds, or a function that returns it.`, at);
}

/** Storm's precedence, rising: `storm.yaml`, the topology's own config, `-c`. */
function withConfig(blueprint: Blueprint, options: LoadOptions): Blueprint {
  const { base, configOrigin = "the config option" } = options;
  const [own, given] = [withCurrentNames(blueprint.spec.config), withCurrentNames(options.config ?? {})];
  return {
    ...blueprint,
    spec: { ...blueprint.spec, config: { ...base?.config, ...own, ...given } },
    warnings: [...(base?.warnings ?? []), ...(blueprint.warnings ?? [])],
    locate(path) {
      const key = path[0] === "config" ? String(path[1]) : undefined;
      if (key === undefined) return blueprint.locate(path);
      if (Object.hasOwn(given, key)) return { file: configOrigin };
      return (Object.hasOwn(own, key) ? undefined : base?.locations.get(key)) ?? blueprint.locate(path);
    },
  };
}

function resourcesBeside(file: string): string {
  const folder = dirname(resolve(file));
  const resources = join(folder, "resources");
  return statSync(resources, { throwIfNoEntry: false })?.isDirectory() ? resources : folder;
}

function refuse(message: string, location: Location | undefined): never {
  throw new InvalidTopologyError([{ message, location }]);
}
