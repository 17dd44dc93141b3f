import { nameOf } from "../../topology/describe.ts";
import type { Location } from "../../topology/problem.ts";
import { RECIPES } from "../../topology/recipe.ts";
import { type ComponentSpec, DEFAULT_STREAM } from "../../topology/spec.ts";
import { encodeJson } from "../../values/json-encode.ts";
import { type Exact, ExactNumber, entriesOf } from "../../values/value.ts";
import { BUILTINS } from "../builtins.ts";
import { Draft } from "../draft.ts";
import { mapAt, partsOf, scalarAt } from "../java-bean.ts";
import { playClass } from "../java-components.ts";
import { OBJECT_KEYS } from "../java-object.ts";
import type { FluxScope } from "../module-export.ts";
import type { YamlMap, YamlNode } from "../yaml/node.ts";
import { peekText } from "../yaml/reader.ts";

const DROPPED: readonly string[] = [...OBJECT_KEYS, "onHeapMemoryLoad", "offHeapMemoryLoad", "cpuLoad"];

/** An entry of `spouts` or `bolts` in the short form. What has no equivalent is left out, and reported. */
export async function shortComponent(
  node: YamlNode,
  role: ComponentSpec["role"],
  scope: Pick<FluxScope, "reader" | "refs">,
): Promise<YamlNode> {
  const { id, config, ...parts } = partsOf(node);
  if (!parts.className) return node;
  const { location } = node;
  const draft = new Draft(peekText(node, "id") ?? "", role, scope.reader);
  await playClass(draft, parts, scope);
  if (draft.shell?.cwd !== undefined) {
    const message = `${nameOf(draft)} kept the worker's working directory. Set "cwd" if the resources folder will not do.`;
    scope.reader.report(node, message);
  }
  const kept = Object.entries(parts).filter(([key]) => !DROPPED.includes(key));
  // A built-in brings its own config.
  const own = [...draft.config].filter(([key]) => draft.shell ?? key === "topology.max.task.parallelism");
  const merged = mapAt(location, { ...partsOf(nodeOf(Object.fromEntries(own), location)), ...partsOf(config) });
  return mapAt(location, { id, ...codeOf(draft, location), ...Object.fromEntries(kept), config: unlessEmpty(merged) });
}

function codeOf({ shell, code, builtin, streams }: Draft, at: Location): Record<string, YamlNode | undefined> {
  if (builtin) {
    const { brokers, ...rest } = partsOf(builtin.options);
    return { builtin: scalarAt(at, builtin.name), options: unlessEmpty(mapAt(at, { brokers, ...rest })) };
  }
  if (shell) {
    const named = Object.fromEntries(streams.map(({ id, fields }) => [id, fields]));
    const outputs = streams.length === 1 && DEFAULT_STREAM in named ? named[DEFAULT_STREAM] : named;
    const [command, env] = [nodeOf(shell.command, at), unlessEmpty(nodeOf(shell.env, at))];
    return { command, outputs: unlessEmpty(nodeOf(outputs as Exact, at)), env };
  }
  const recipe = code && RECIPES.get(code);
  const name = recipe?.name ?? Object.entries(BUILTINS).find(([, each]) => code && each.code === code)?.[0];
  const options = unlessEmpty(nodeOf((recipe?.options ?? {}) as Exact, at));
  return name === undefined ? {} : { builtin: scalarAt(at, name), options };
}

function unlessEmpty(node: YamlNode): YamlNode | undefined {
  return node.kind === "map" && node.entries.size === 0 ? undefined : node;
}

function nodeOf(value: Exact, location: Location): YamlNode {
  if (Array.isArray(value)) return { kind: "list", items: value.map((item) => nodeOf(item, location)), location };
  if (typeof value !== "object" || value === null || value instanceof ExactNumber) {
    return { kind: "scalar", text: typeof value === "string" ? value : encodeJson(value), value, location };
  }
  const entries = entriesOf(value).map(([key, item]) => [key, { value: nodeOf(item, location), location }] as const);
  return { kind: "map", entries: new Map(entries), location } satisfies YamlMap;
}
