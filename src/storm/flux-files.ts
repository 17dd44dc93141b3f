import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { describe } from "../topology/describe.ts";
import { type Location, refuse } from "../topology/problem.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { parseProperties } from "./properties-file.ts";
import { type Filters, substitute } from "./substitute.ts";
import { readText } from "./text-file.ts";
import type { YamlEntry, YamlMap, YamlNode } from "./yaml/node.ts";
import { parseYaml } from "./yaml/parse.ts";
import { peekText, type Reader } from "./yaml/reader.ts";

export interface FileOptions {
  /** From `-c`. */
  readonly config?: ConfigSpec | undefined;
  readonly filter?: string | undefined;
  readonly envFilter?: boolean | undefined;
  /** Whether a placeholder that has no value is kept, shielded, for a file that is to be written again. */
  readonly keepsPlaceholders?: boolean;
  /** The folder that stands in for Java's. */
  readonly classpath: string;
}

/** The sections of a Flux file, with those of its includes merged in. */
export interface Sections {
  readonly root: YamlNode;
  readonly name: YamlNode | undefined;
  readonly config: ReadonlyMap<string, YamlEntry>;
  readonly components: readonly YamlNode[];
  readonly spouts: readonly YamlNode[];
  readonly bolts: readonly YamlNode[];
  readonly trident: readonly YamlNode[];
  readonly hooks: readonly YamlNode[];
  /** By file, since a later file may restate a stream, while a repeat within one is a mistake. */
  readonly streams: readonly (readonly YamlNode[])[];
}

const KEYS = ["name", "config", "components", "spouts", "bolts", "streams", "trident", "hooks", "includes"] as const;
const JAVA_KEYS = ["workerHooks", "topologySource"] as const;
const MAX_INCLUDES = 100;

/** Throws if a file cannot be parsed: without it, most other problems would be false. */
export async function readSections(file: string, options: FileOptions, reader: Reader): Promise<Sections> {
  const properties = options.filter === undefined ? undefined : await readProperties(options.filter, reader);
  const { envFilter: useEnv = false, config, keepsPlaceholders = false } = options;
  const filters = { properties, useEnv, config, keepsPlaceholders };
  const main = await readOne(file, await textOf(file, "this file", { file }), filters, reader);
  let sections: Sections = main;
  if (main.includes.length > MAX_INCLUDES)
    refuse(`there are more includes than the limit of ${MAX_INCLUDES}.`, { file });
  for (const node of main.includes) {
    const include =
      node.kind === "scalar" ? { file: node } : reader.record(node, "an include", ["file", "resource", "override"]);
    const written = reader.required(include.file, "file", node, "an include");
    if (!written) continue;
    const isResource = reader.flag(include.resource, '"resource" of an include');
    const beside = (isResource ? join : pathFrom)(dirname(file), written.value);
    const asInStorm = isResource ? join(options.classpath, written.value) : written.value;
    const path = existsSync(asInStorm) ? asInStorm : beside;
    const text = await textOf(path, `the included file ${describe(path)}`, written.location);
    const included = await readOne(path, text, filters, reader);
    for (const nested of included.includes) {
      reader.warn(nested, "the includes of an included file are ignored, as in Storm. Move it to the main file.");
    }
    sections = merge(sections, included, reader.flag(include.override, '"override" of an include') ?? false);
  }
  return sections;
}

export function pathFrom(folder: string, path: string): string {
  return isAbsolute(path) ? path : join(folder, path);
}

async function readProperties(file: string, { warnings }: Reader): Promise<ReadonlyMap<string, string>> {
  return parseProperties(await textOf(file, "the filter file", { file }), file, warnings);
}

async function readOne(file: string, text: string, filters: Filters, reader: Reader) {
  const root = parseYaml(substitute(text, file, filters, reader.warnings), reader.warnings);
  if (root.kind !== "map") {
    const found = root.kind === "list" ? "a list" : root.value === null ? "nothing" : "only text";
    refuse(`this file holds ${found}. A topology is a map, with "spouts:", "bolts:" and "streams:".`, root.location);
  }
  const sections = reader.record(withoutExtensions(root), "a topology", [...KEYS, ...JAVA_KEYS]);
  for (const key of JAVA_KEYS) {
    const section = sections[key];
    for (const node of section?.kind === "list" ? section.items : section ? [section] : []) {
      const className = describe(peekText(node, "className") ?? "");
      reader.report(node, `"${key}" needs the Java class ${className}, and Shamal runs no Java. Remove it.`);
    }
  }
  return {
    root,
    name: sections.name,
    config: reader.map(sections.config, '"config"'),
    components: reader.list(sections.components, '"components"'),
    spouts: reader.list(sections.spouts, '"spouts"'),
    bolts: reader.list(sections.bolts, '"bolts"'),
    streams: [reader.list(sections.streams, '"streams"')],
    trident: reader.list(sections.trident, '"trident"'),
    hooks: reader.list(sections.hooks, '"hooks"'),
    includes: reader.list(sections.includes, '"includes"'),
  };
}

/** As in a Compose file, a top-level `x-` key is a place to define anchors. */
function withoutExtensions(root: YamlMap): YamlMap {
  return { ...root, entries: new Map([...root.entries].filter(([key]) => !key.startsWith("x-"))) };
}

function merge(main: Sections, included: Sections, override: boolean): Sections {
  const [weak, strong] = override ? [main, included] : [included, main];
  const byId = (section: "components" | "spouts" | "bolts") => {
    const offered = new Map(included[section].map((node) => [peekText(node, "id"), node]));
    const taken = new Set(main[section].flatMap((node) => peekText(node, "id") ?? []));
    const kept = main[section].map((node) => (override && offered.get(peekText(node, "id") ?? "")) || node);
    return [...kept, ...included[section].filter((node) => !taken.has(peekText(node, "id") ?? ""))];
  };
  return {
    root: main.root,
    name: strong.name ?? weak.name,
    config: new Map([...weak.config, ...strong.config]),
    components: byId("components"),
    spouts: byId("spouts"),
    bolts: byId("bolts"),
    streams: [...main.streams, ...included.streams],
    trident: [...main.trident, ...included.trident],
    hooks: [...main.hooks, ...included.hooks],
  };
}

async function textOf(file: string, what: string, location: Location): Promise<string> {
  const result = await readText(file);
  return "text" in result ? result.text : refuse(`${what} ${result.fault}`, location);
}
