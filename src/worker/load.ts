import { extname } from "node:path";
import process from "node:process";
import { type StormConf, withCurrentNames, withoutDaemonKeys } from "../storm/storm-conf.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import type { AnyTopology } from "../topology/builder.ts";
import type { Config } from "../topology/component.ts";
import { evaluate } from "../topology/evaluate.ts";
import { InvalidTopologyError, type Problem, refuse } from "../topology/problem.ts";
import { validate, warningsOf } from "../topology/validate.ts";
import { encodeJson } from "../values/json-encode.ts";
import type { Orders } from "./orders.ts";
import type { JarOptions } from "./read-jar.ts";
import { JAR_EXTENSION, readSourceFile, type Written } from "./read-source.ts";
import { unknownStores } from "./store-check.ts";

/** The path of a topology's file or jar; a topology; or a function from config to one. */
export type TopologySource = string | AnyTopology | ((config: Config) => AnyTopology | Promise<AnyTopology>);

export interface LoadOptions extends JarOptions {
  /** Lies beneath the topology's own config. */
  readonly base?: StormConf | undefined;
  /** Stands where a file name would in a problem with `config`. */
  readonly configOrigin?: string | undefined;
}

export interface Loaded extends Pick<Written, "blueprint" | "code" | "requirements"> {
  readonly warnings: Problem[];
  /** An absolute path. */
  readonly defaultResources: string;
  /** How a worker process loads the same. Absent unless it came from a file. */
  readonly origin?: Orders["code"];
  /** Removes what was unpacked. The end of the process does that too. */
  release(): void;
}

/** Reads and validates a topology. Whatever is wrong with it is thrown as one `InvalidTopologyError`. */
export async function loadTopology(source: TopologySource, options: LoadOptions = {}): Promise<Loaded> {
  if (typeof source !== "string") {
    const blueprint = await evaluate(source, options.config ?? {}, "the topology");
    return checked({ blueprint, resources: process.cwd() }, options);
  }
  const isJar = extname(source).toLowerCase() === JAR_EXTENSION || options.mainClass !== undefined;
  if (!isJar && options.flux !== undefined)
    refuse("--topology chooses a file of a jar, and this is no jar.", { file: source });
  const loaded = isJar ? await loadJar(source, options) : checked(await readSourceFile(source, options), options);
  const { base: _, config = {}, ...rest } = options;
  const where = loaded.code === "packaged" ? {} : { file: source, options: rest };
  return { ...loaded, origin: { given: encodeJson(config), ...where } };
}

async function loadJar(file: string, options: LoadOptions): Promise<Loaded> {
  const jar = new (await import("./read-jar.ts")).OpenJar(file);
  const shown = (problems: readonly Problem[]) => problems.map((problem) => jar.shown(problem));
  try {
    const loaded = checked(await jar.read(options), options);
    const locate: Blueprint["locate"] = (path) =>
      jar.shown({ message: "", location: loaded.blueprint.locate(path) }).location;
    const blueprint = { ...loaded.blueprint, locate };
    return { ...loaded, blueprint, warnings: shown(loaded.warnings), release: () => jar.release() };
  } catch (error) {
    jar.release();
    if (!(error instanceof InvalidTopologyError)) throw error;
    throw new InvalidTopologyError(shown(error.problems), shown(error.warnings));
  }
}

function checked({ resources, ...written }: Written, options: LoadOptions): Loaded {
  const blueprint = withConfig(written.blueprint, options);
  const [problems, warnings] = [validate(blueprint), warningsOf(blueprint)];
  if (problems.length === 0) problems.push(...unknownStores(blueprint));
  if (problems.length > 0) throw new InvalidTopologyError(problems, warnings);
  return { ...written, blueprint, warnings, defaultResources: resources, release() {} };
}

/** Storm's precedence, rising: `storm.yaml`, the topology's own config, `-c`. */
function withConfig(blueprint: Blueprint, options: LoadOptions): Blueprint {
  const { base, configOrigin = "the config option" } = options;
  const [own, given] = [withCurrentNames(blueprint.spec.config), withCurrentNames(options.config ?? {})];
  return {
    ...blueprint,
    spec: { ...blueprint.spec, config: { ...withoutDaemonKeys(base?.config), ...own, ...given } },
    warnings: [...(base?.warnings ?? []), ...(blueprint.warnings ?? [])],
    locate(path) {
      const key = path[0] === "config" ? String(path[1]) : undefined;
      if (key === undefined) return blueprint.locate(path);
      if (Object.hasOwn(given, key)) return { file: configOrigin };
      return (Object.hasOwn(own, key) ? undefined : base?.locations.get(key)) ?? blueprint.locate(path);
    },
  };
}
