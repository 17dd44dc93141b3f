import { toPlain } from "../values/admit.ts";
import { encodeJson } from "../values/json-encode.ts";
import { parseJsonExactly } from "../values/json-parse.ts";
import { type Exact, entriesOf, HIGHEST_MAX_DEPTH } from "../values/value.ts";
import { type ComponentSpec, type ConfigSpec, SPEC_VERSION, type TopologySpec } from "./spec.ts";

/** Room for a config value at its deepest, and the spec around it. */
const MAX_DEPTH = HIGHEST_MAX_DEPTH + 100;

/** A spec as JSON, in which config keeps its spelling. This is a stored format. */
export function encodeSpec(spec: TopologySpec): string {
  return encodeJson(spec as unknown as Exact);
}

/** Throws if the text is not shaped like a spec of this version. Its values are for validation to check. */
export function decodeSpec(text: string): TopologySpec {
  return specOf(decodeConfig(text));
}

/** The members of a JSON object, each exact. */
export function decodeConfig(text: string): ConfigSpec {
  return membersOf(parseJsonExactly(text, MAX_DEPTH));
}

export function specOf({ version, name, config, components }: ConfigSpec): TopologySpec {
  if (version !== SPEC_VERSION) throw new RangeError(`a topology of format ${version}, and not ${SPEC_VERSION}`);
  const componentOf = (stored: Exact): ComponentSpec => {
    const plain = toPlain(stored) as unknown as ComponentSpec;
    const { streams, inputs } = plain;
    return { ...plain, streams: [...streams], inputs: [...inputs], config: membersOf(membersOf(stored).config) };
  };
  return {
    version,
    name: name as string,
    config: membersOf(config),
    components: (components as Exact[]).map(componentOf),
  };
}

export function membersOf(object: Exact | undefined): ConfigSpec {
  return Object.fromEntries(entriesOf(object as object));
}
