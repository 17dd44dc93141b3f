// Turns a Flux file into the short form.
import type { Problem } from "../../topology/problem.ts";
import { constructionOf } from "../connectors/expect-bean.ts";
import { type FileOptions, readSections } from "../flux-files.ts";
import { isBean, mapAt } from "../java-bean.ts";
import { readRefs } from "../java-values.ts";
import type { FluxScope } from "../module-export.ts";
import type { YamlNode } from "../yaml/node.ts";
import { Filler, unshield } from "../yaml/placeholders.ts";
import { Reader } from "../yaml/reader.ts";
import { shortComponent } from "./component.ts";
import { printYaml } from "./print.ts";
import { shortStream, withoutRestated } from "./stream.ts";

export interface Migration {
  readonly yaml: string;
  /** What a person still has to do, each at its place in the Flux file. The YAML has them as comments. */
  readonly todos: readonly Problem[];
  readonly warnings: readonly Problem[];
}

/** Includes are merged in, and placeholders that have no value stay. Throws only if a file cannot be parsed. */
export async function migrateFlux(file: string, options: FileOptions): Promise<Migration> {
  const reader = new Reader();
  const sections = await readSections(file, { ...options, keepsPlaceholders: true }, reader);
  const refs = await readRefs(sections.components, reader, { keepsForeign: true });
  const scope: FluxScope = { reader, refs, filler: new Filler({}, reader), importModule: async () => ({}) };
  const general = [...reader.problems];
  const marks = new Map<YamlNode, string[]>();
  const { location } = sections.root;
  const listOf = async (nodes: readonly YamlNode[], shorten: (node: YamlNode) => Promise<YamlNode>) => {
    const items: YamlNode[] = [];
    for (const node of nodes) {
      const problemsBefore = reader.problems.length;
      const short = await shorten(node);
      marks.set(
        short,
        reader.problems.slice(problemsBefore).map(({ message }) => message),
      );
      items.push(short);
    }
    return items.length > 0 ? ({ kind: "list", items, location } as const) : undefined;
  };
  const root = mapAt(location, {
    name: sections.name,
    config: sections.config.size > 0 ? { kind: "map", entries: sections.config, location } : undefined,
    spouts: await listOf(sections.spouts, (node) => shortComponent(node, "spout", scope)),
    bolts: await listOf(sections.bolts, (node) => shortComponent(node, "bolt", scope)),
    streams: await listOf(withoutRestated(sections.streams), (node) => shortStream(node, scope)),
    trident: await listOf(sections.trident, async (node) => node),
    hooks: await listOf(sections.hooks, async (node) => node),
  });
  for (const [id, node] of refs) {
    if (!isBean(node) || !node.foreignArgs) continue;
    if (reader.problems.some(({ message }) => message.includes(node.className))) continue;
    reader.report(node, `component "${id}" is ${constructionOf(node)}, which is Java, and is left out.`);
    general.push(reader.problems.at(-1) as Problem);
  }
  marks.set(
    root,
    general.map(({ message }) => message),
  );
  const shown = (problem: Problem) => ({ ...problem, message: unshield(problem.message) });
  return { yaml: printYaml(root, marks), todos: reader.problems.map(shown), warnings: reader.warnings.map(shown) };
}
