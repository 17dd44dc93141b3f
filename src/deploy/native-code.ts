import { BUILTINS } from "../storm/builtins.ts";
import { type Bundle, bundleCode } from "../storm/package/bundle.ts";
import type { Manifest } from "../storm/package/manifest.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import { isPlainObject } from "../topology/describe.ts";
import { refuse } from "../topology/problem.ts";
import { RECIPES } from "../topology/recipe.ts";
import type { Exact } from "../values/value.ts";
import type { Loaded } from "../worker/load.ts";

interface NativeCode extends Pick<Manifest, "builtins"> {
  /** A module with the exports of a `CodeBundle`; undefined if there is no code of the user's to run. */
  readonly bundle: Bundle | undefined;
}

/** Traces each native component, custom grouping and hook back to the export that it came from, and bundles those. */
export async function nativeCodeOf({ blueprint, code }: Loaded, resources: string): Promise<NativeCode> {
  const { groupings, hooks = [] } = blueprint;
  // Trident's are made again from its declared streams.
  const natives: Blueprint["natives"] = blueprint.trident === undefined ? blueprint.natives : new Map();
  const literal = JSON.stringify;
  if (typeof code === "object" && "topology" in code) {
    const entry = `export { default as topology } from ${literal(code.topology)};`;
    return { builtins: [], bundle: await bundleCode(entry, code.topology, resources) };
  }
  const modules = typeof code === "object" ? [...code.modules] : [];
  const exported = modules.flatMap(([, exports], index) =>
    Object.entries(exports).map(([name, value]) => ({ value, source: `module${index}[${literal(name)}]` })),
  );
  const builtins = [...natives].flatMap(([id, native]): Manifest["builtins"] => {
    if (exported.some(({ value }) => isPlainObject(value) && value.code === native)) return [];
    const recipe = RECIPES.get(native);
    if (recipe) return [[id, recipe.name, (recipe.options ?? {}) as Exact]];
    const name = Object.entries(BUILTINS).find(([, builtin]) => builtin.code === native)?.[0];
    if (name) return [[id, name]];
    const index = blueprint.spec.components.findIndex((component) => component.id === id);
    const message = `"${id}" cannot go into a jar as it is written here. Make the whole of it in a module, and export that.`;
    return refuse(message, blueprint.locate(["components", index]));
  });
  const pairs = (wanted: ReadonlyMap<string, unknown>, partOf: (value: unknown) => unknown) =>
    [...wanted].flatMap(([key, part]) => {
      const found = exported.find(({ value }) => partOf(value) === part);
      return found ? [`[${literal(key)}, ${found.source}]`] : [];
    });
  const components = pairs(natives, (value) => isPlainObject(value) && value.code);
  const customs = pairs(groupings, (value) => value);
  const watchers = hooks.flatMap((each) => exported.find(({ value }) => value === each)?.source ?? []);
  const [home] = modules[0] ?? [];
  if (home === undefined || components.length + customs.length + watchers.length === 0)
    return { builtins, bundle: undefined };
  const entry = [
    ...modules.map(([file], index) => `import * as module${index} from ${literal(file)};`),
    `export const components = [${components.join(", ")}];`,
    `export const groupings = [${customs.join(", ")}];`,
    `export const hooks = [${watchers.join(", ")}];`,
  ];
  return { builtins, bundle: await bundleCode(entry.join("\n"), home, resources) };
}
