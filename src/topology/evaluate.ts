import type { Blueprint } from "./blueprint.ts";
import { blueprintOf } from "./builder.ts";
import { describe, foreignPart } from "./describe.ts";
import { type Location, refuse } from "./problem.ts";
import { plainConfig } from "./settings.ts";
import type { ConfigSpec } from "./spec.ts";
import { problemOfThrown } from "./thrown.ts";

/** The blueprint of a topology, or of a function from config to one. Rejects with an `InvalidTopologyError`. */
export async function evaluate(source: unknown, config: ConfigSpec, what: string, at?: Location): Promise<Blueprint> {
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
