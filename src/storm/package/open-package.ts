import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import type { Blueprint } from "../../topology/blueprint.ts";
import type { CustomGrouping, NativeCode } from "../../topology/component.ts";
import type { ComponentDefinition } from "../../topology/definition.ts";
import { evaluate } from "../../topology/evaluate.ts";
import type { Hooks } from "../../topology/hooks.ts";
import { type Location, refuse } from "../../topology/problem.ts";
import type { ConfigSpec, TopologySpec } from "../../topology/spec.ts";
import { decodeConfig } from "../../topology/spec-text.ts";
import { problemOfThrown } from "../../topology/thrown.ts";
import { toPlain } from "../../values/admit.ts";
import { encodeJson } from "../../values/json-encode.ts";
import { BUILTINS } from "../builtins.ts";
import { loadBuiltin } from "../catalog.ts";
import { ENTRY_POINTS } from "../entry-points.ts";
import type { DeclaredStream } from "../trident-schema.ts";
import { CODE_BUNDLE, MANIFEST, type Manifest, readManifest } from "./manifest.ts";

/** The global through which bundled code gets `import "shamal"`, so that it runs on the engine that loads it. */
export function apiKey(entryPoint: string): string {
  return entryPoint.replace("shamal", "shamal.api");
}

/** Carries the `-c` of a submission to the children on Storm, as JSON text, since Storm's conf alters numbers. */
export const GIVEN_KEY = "shamal.given";

export function givenAtSubmission(conf: ConfigSpec): ConfigSpec {
  return decodeConfig(String(conf[GIVEN_KEY] ?? "{}"));
}

/** The exports of the bundle: a module's whole topology, or the parts that a YAML file names. */
export interface CodeBundle {
  readonly topology?: unknown;
  readonly components?: readonly (readonly [id: string, definition: ComponentDefinition])[];
  readonly groupings?: readonly (readonly [name: string, grouping: CustomGrouping])[];
  readonly hooks?: readonly Hooks[];
}

/** The topology in the unpacked resources of a jar that `shamal package` made. `config` is what `-c` adds now. */
export async function openPackage(resources: string, config: ConfigSpec, api: object): Promise<Blueprint> {
  const manifest = readManifest(resources);
  const location = { file: join(resources, MANIFEST) };
  const bundle = manifest.hasCode ? await importBundle(join(resources, CODE_BUNDLE), api, manifest) : {};
  const placed = { problems: [], locate: () => location };
  if (bundle.topology !== undefined)
    return { ...(await reevaluate(bundle.topology, manifest, config, location)), ...placed };
  refuseRefilling(manifest, config, location);
  if (manifest.trident !== undefined) {
    const { buildDeclared } = await import("../trident-declared.ts");
    const declared = await buildDeclared(toPlain(manifest.trident) as DeclaredStream[], () => location);
    return { ...declared, spec: manifest.spec, hooks: bundle.hooks, trident: manifest.trident };
  }
  const builtins = await Promise.all(manifest.builtins.map((entry) => remake(entry, manifest.spec, location)));
  const natives = [...builtins, ...(bundle.components ?? [])].map(
    ([id, { code }]) => [id, code as NativeCode] as const,
  );
  const { groupings, hooks } = bundle;
  return { spec: manifest.spec, natives: new Map(natives), groupings: new Map(groupings), hooks, ...placed };
}

async function remake([id, name, options]: Manifest["builtins"][number], spec: TopologySpec, at: Location) {
  const role = spec.components.find((component) => component.id === id)?.role ?? "bolt";
  const definition: ComponentDefinition | undefined =
    options === undefined
      ? BUILTINS[name as keyof typeof BUILTINS]
      : (await loadBuiltin(role, name))?.(options as never);
  const fault = definition ? definition.fault : `is the built-in "${name}", which this Shamal lacks.`;
  if (fault) refuse(`${role} "${id}" ${fault} Upgrade Shamal.`, at);
  return [id, definition as ComponentDefinition] as const;
}

function refuseRefilling({ filled }: Manifest, config: ConfigSpec, at: Location): void {
  for (const [key, value] of Object.entries(filled)) {
    if (!Object.hasOwn(config, key) || encodeJson(config[key] ?? null) === encodeJson(value)) continue;
    refuse(`\${${key}} became ${encodeJson(value)} when this jar was made. Package it again with the new -c.`, at);
  }
}

async function importBundle(file: string, api: object, { entryPoints }: Manifest): Promise<CodeBundle> {
  Object.assign(globalThis, { [Symbol.for(apiKey("shamal"))]: api });
  for (const name of entryPoints) {
    const load = ENTRY_POINTS[name] ?? refuse(`this Shamal has no "${name}". Upgrade Shamal.`, { file });
    Object.assign(globalThis, { [Symbol.for(apiKey(name))]: await load() });
  }
  try {
    return await import(pathToFileURL(file).href);
  } catch (error) {
    return refuse(problemOfThrown(error).message, { file });
  }
}

/** New config may change anything but the list of programs, since the jar's files and launchers were made for those. */
async function reevaluate(source: unknown, { spec, given }: Manifest, config: ConfigSpec, at: Location) {
  const packaged = await evaluate(source, given, "the packaged topology", at);
  if (typeof source !== "function" || Object.keys(config).length === 0) return { ...packaged, spec };
  const fresh = await evaluate(source, { ...given, ...config }, "the packaged topology", at);
  const programs = ({ components }: TopologySpec) => components.map(({ id, role, shell }) => [id, role, shell]);
  if (!isDeepStrictEqual(programs(fresh.spec), programs(packaged.spec))) {
    const keys = Object.keys(config).join(", ");
    refuse(`setting ${keys} changes this topology's components or their commands. Package it again with that -c.`, at);
  }
  const components = fresh.spec.components.map((component) => {
    const shell = spec.components.find(({ id }) => id === component.id)?.shell;
    return { ...component, ...(shell && { shell }) };
  });
  return { ...fresh, spec: { ...fresh.spec, components, config: { ...fresh.spec.config, ...given } } };
}
