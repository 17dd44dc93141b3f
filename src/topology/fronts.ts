// A front is a bolt that stands before another and takes its inputs, as a window does before its function.
import type { Blueprint } from "./blueprint.ts";
import type { Front } from "./definition.ts";
import { nameOf } from "./describe.ts";
import type { Problem } from "./problem.ts";
import { type ComponentSpec, DEFAULT_STREAM, type InputSpec } from "./spec.ts";

/** What the user sets on a bolt, and means for its front too. */
const SHARED_SETTINGS = /^(topology\.tasks$|shamal\.state\.store$|shamal\.placement\.)/;

/** Makes each front a component of its own. `fronts` is by the id of the bolt behind. */
export function withFronts(blueprint: Blueprint, fronts: ReadonlyMap<string, Front>): Blueprint {
  const written = blueprint.spec.components;
  const natives = new Map(blueprint.natives);
  const problems: Problem[] = [...blueprint.problems];
  const added: ComponentSpec[] = [];
  /** For each of those, the index of the bolt behind it. */
  const owners: number[] = [];

  /** A front's other streams are subscribed to as the bolt's own. */
  function redirect(input: InputSpec): InputSpec {
    const front = fronts.get(input.from);
    const isFronts = input.stream !== DEFAULT_STREAM && front?.definition.streams.some(({ id }) => id === input.stream);
    return front && isFronts ? { ...input, from: input.from + front.suffix } : input;
  }

  const components = written.map((component, index): ComponentSpec => {
    const inputs = component.inputs.map(redirect);
    const front = fronts.get(component.id);
    if (!front) return { ...component, inputs };
    const { streams, config, code } = front.definition;
    const id = component.id + front.suffix;
    const shared = Object.entries(component.config).filter(([key]) => SHARED_SETTINGS.test(key));
    const { parallelism } = component;
    added.push({
      id,
      role: "bolt",
      streams,
      inputs,
      parallelism,
      config: { ...config, ...Object.fromEntries(shared) },
    });
    owners.push(index);
    if (code) natives.set(id, code);
    for (const stream of component.streams) {
      if (stream.id === DEFAULT_STREAM || !streams.some((other) => other.id === stream.id)) continue;
      const message = `${nameOf(component)} declares the stream "${stream.id}", which "${id}" has too. Rename it.`;
      problems.push({ message, location: blueprint.locate(["components", index]) });
    }
    return { ...component, inputs: [{ from: id, stream: DEFAULT_STREAM, grouping: front.grouping }] };
  });

  return {
    ...blueprint,
    spec: { ...blueprint.spec, components: [...components, ...added] },
    natives,
    problems,
    locate(path) {
      const [section, index, ...rest] = path;
      const owner = section === "components" ? owners[(index as number) - written.length] : undefined;
      return blueprint.locate(owner === undefined ? path : ["components", owner, ...rest]);
    },
  };
}
