import { parse } from "node:path";
import type { Blueprint, SpecPath } from "../topology/blueprint.ts";
import type { CustomGrouping } from "../topology/component.ts";
import { describe, nameOf } from "../topology/describe.ts";
import { withFronts } from "../topology/fronts.ts";
import { markedForHooks } from "../topology/hooks.ts";
import { InvalidTopologyError, inReadingOrder } from "../topology/problem.ts";
import { type GroupingSpec, SPEC_VERSION } from "../topology/spec.ts";
import { suggest } from "../topology/suggest.ts";
import type { Draft } from "./draft.ts";
import { readComponent } from "./flux-component.ts";
import { type FileOptions, readSections, type Sections } from "./flux-files.ts";
import { readHooks } from "./flux-hooks.ts";
import { type Edge, readEdges } from "./flux-stream.ts";
import { readRefs } from "./java-values.ts";
import type { FluxScope, ImportModule } from "./module-export.ts";
import { Places } from "./places.ts";
import { exactOf } from "./yaml/node.ts";
import { Filler } from "./yaml/placeholders.ts";
import { Reader } from "./yaml/reader.ts";

export interface FluxOptions extends FileOptions {
  readonly importModule: ImportModule;
}

/** Reads a Flux file. Mistakes go into the blueprint; only a file that cannot be parsed throws. */
export async function readFlux(file: string, options: FluxOptions): Promise<Blueprint> {
  const reader = new Reader();
  const sections = await readSections(file, options, reader).catch((error) => {
    if (!(error instanceof InvalidTopologyError)) throw error;
    throw new InvalidTopologyError([...reader.problems, ...error.problems], reader.warnings);
  });
  const defaults = Object.fromEntries([...sections.config].map(([key, { value }]) => [key, exactOf(value)]));
  const filler = new Filler({ ...defaults, ...options.config }, reader);
  const scope = {
    reader,
    filler,
    refs: await readRefs(sections.components, reader),
    importModule: options.importModule,
  };
  const written = await readDrafts(sections, scope);
  const edges = await readEdges(sections.streams, scope);
  const inputs = inputsOf(written, edges, reader);
  const drafts = withoutUnconnected(written, edges, reader);

  const places = new Places();
  places.note([], sections.root);
  const name = reader.text(sections.name, '"name"');
  const config = [...sections.config].map(([key, { value, location }]) => [
    key,
    places.take(["config", key], { value: exactOf(value), location }),
  ]);
  const groupings = new Map<string, CustomGrouping>();
  const components = drafts.map((draft) =>
    draft.toSpec(
      (inputs.get(draft) ?? []).map((edge, index) => ({
        from: edge.from,
        stream: edge.stream,
        grouping: groupingOf(edge, `${draft.id}/${index}`, drafts, groupings),
      })),
    ),
  );
  const hooks = (await readHooks(sections.hooks, scope)).map((each, index) => places.take(["hooks", index], each));
  const trident = await readTridentSection(sections, scope);
  const blueprint: Blueprint = {
    spec: {
      version: SPEC_VERSION,
      name: name ? places.take(["name"], name) : parse(file).name,
      config: markedForHooks(Object.fromEntries(config), hooks),
      components,
    },
    natives: new Map(drafts.flatMap(({ id, code }) => (code ? [[id, code]] : []))),
    groupings,
    hooks,
    filled: Object.fromEntries(filler.used),
    problems: reader.problems,
    warnings: reader.warnings,
    unreadable: new Set(drafts.filter(({ isReadable }) => !isReadable).map(({ id }) => id)),
    locate(path: SpecPath) {
      const [section, index, key, position] = path;
      const draft = section === "components" ? drafts[index as number] : undefined;
      const edge = draft && key === "inputs" ? inputs.get(draft)?.[position as number] : undefined;
      return edge?.places.find(path.slice(4)) ?? draft?.places.find(path.slice(2)) ?? places.find(path);
    },
  };
  if (trident) return withTrident(blueprint, trident);
  return withFronts(blueprint, new Map(drafts.flatMap(({ id, front }) => (front ? [[id, front]] : []))));
}

async function readTridentSection({ trident, spouts, bolts }: Sections, scope: FluxScope) {
  if (trident.length === 0) return undefined;
  const { reader } = scope;
  const [other] = [...spouts, ...bolts];
  if (other) reader.report(other, 'a topology has "trident", or "spouts" and "bolts", and not both. Split it in two.');
  const blueprint = await (await import("./trident-yaml.ts")).readTrident(trident, scope);
  if (blueprint?.problems.length === 0) return blueprint;
  // The components are unknown, so any other problem would be false.
  throw new InvalidTopologyError(inReadingOrder([...reader.problems, ...(blueprint?.problems ?? [])]), reader.warnings);
}

function withTrident(flux: Blueprint, { spec, natives, warnings = [], trident, locate }: Blueprint): Blueprint {
  return {
    ...flux,
    spec: { ...flux.spec, components: spec.components },
    natives,
    trident,
    warnings: [...(flux.warnings ?? []), ...warnings],
    locate: (path) => (path[0] === "components" ? locate(path) : flux.locate(path)),
  };
}

async function readDrafts({ spouts, bolts }: Sections, scope: FluxScope): Promise<Draft[]> {
  const drafts: (Draft | undefined)[] = [];
  for (const node of spouts) drafts.push(await readComponent(node, "spout", scope));
  for (const node of bolts) drafts.push(await readComponent(node, "bolt", scope));
  return drafts.filter((draft) => draft !== undefined);
}

function inputsOf(drafts: readonly Draft[], edges: readonly Edge[], reader: Reader): Map<Draft, Edge[]> {
  const byId = new Map(drafts.map((draft) => [draft.id, draft]));
  const inputs = new Map(drafts.map((draft) => [draft, [] as Edge[]]));
  for (const edge of edges) {
    const target = byId.get(edge.to.value);
    if (target) {
      inputs.get(target)?.push(edge);
    } else {
      const bolts = drafts.filter(({ role }) => role === "bolt").map(({ id }) => id);
      reader.report(
        edge.to,
        `a stream leads to ${describe(edge.to.value)}, which is no bolt. ${suggest(edge.to.value, bolts)}`,
      );
    }
  }
  return inputs;
}

/** Flux leaves out a bolt that no stream leads to, and shared include files rely on that. */
function withoutUnconnected(drafts: readonly Draft[], edges: readonly Edge[], reader: Reader): Draft[] {
  const named = new Set(edges.flatMap(({ from, to }) => [from, to.value]));
  return drafts.filter((draft) => {
    if (draft.role === "spout" || named.has(draft.id)) return true;
    const message = `no stream leads to ${nameOf(draft)}, so it is left out, as in Storm.`;
    reader.warnings.push({ message, location: draft.places.find([]) });
    return false;
  });
}

function groupingOf(
  edge: Edge,
  name: string,
  drafts: readonly Draft[],
  customs: Map<string, CustomGrouping>,
): GroupingSpec {
  const { grouping } = edge;
  if (grouping.type === "custom") {
    customs.set(name, grouping.code);
    return { type: "custom", name };
  }
  if (grouping.type !== "partial-key-on-first-field") return grouping;
  const stream = drafts.find(({ id }) => id === edge.from)?.streams.find(({ id }) => id === edge.stream);
  // A missing stream is a problem of its own.
  return stream ? { type: "partial-key", fields: stream.fields.slice(0, 1) } : { type: "shuffle" };
}
