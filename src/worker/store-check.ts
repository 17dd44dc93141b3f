import type { Blueprint } from "../topology/blueprint.ts";
import { describe, nameOf } from "../topology/describe.ts";
import type { Problem } from "../topology/problem.ts";
import { configOf, settingsOf } from "../topology/settings.ts";
import { storesOpenedBy, typeOfStore } from "../topology/state-use.ts";
import { suggest } from "../topology/suggest.ts";
import { STORES_WITHOUT_DISK } from "./stores.ts";

/** The stores that a valid topology names, and that do not exist. Their options may hold secrets, so a worker checks those. */
export function unknownStores({ spec, locate }: Blueprint): Problem[] {
  const known = Object.keys(STORES_WITHOUT_DISK);
  return spec.components.flatMap((component, index) => {
    const types = storesOpenedBy(settingsOf(configOf(spec, component))).map(typeOfStore);
    const key = "shamal.state.store";
    const path =
      key in spec.config && !(key in component.config) ? ["config", key] : ["components", index, "config", key];
    return [...new Set(types)]
      .filter((type) => !known.includes(type))
      .map((type) => ({
        message: `${nameOf(component)} keeps its state in ${describe(type)}, which is no store. ${suggest(type, known)}`,
        location: locate(path),
      }));
  });
}
