import type { Blueprint, SpecPath } from "./blueprint.ts";
import { callSite } from "./call-site.ts";
import type { Config, CustomGrouping } from "./component.ts";
import type { BoltDefinition, ComponentDefinition, SpoutDefinition } from "./definition.ts";
import type { Location } from "./problem.ts";
import { type ComponentSpec, DEFAULT_STREAM, type GroupingSpec, type KEYLESS_GROUPINGS, SPEC_VERSION } from "./spec.ts";

export type Grouping<FieldName = string> =
  | (typeof KEYLESS_GROUPINGS)[number]
  | { readonly fields: readonly FieldName[] }
  | { readonly partialKey: readonly FieldName[] }
  | { readonly custom: CustomGrouping };

type StreamKey<Stream> = Stream extends "default" ? { readonly stream?: Stream } : { readonly stream: Stream };

/** A subscription to one stream of a component in the graph `G`. The default grouping is shuffle. */
export type Input<G> = {
  [Id in keyof G & string]: {
    [Stream in keyof G[Id] & string]: StreamKey<Stream> & {
      readonly from: Id;
      readonly grouping?: Grouping<keyof G[Id][Stream] & string>;
    };
  }[keyof G[Id] & string];
}[keyof G & string];

type InputFields<G, In> = In extends readonly (infer Each)[]
  ? InputFields<G, Each>
  : In extends { readonly from: infer Id extends keyof G }
    ? G[Id][(In extends { readonly stream: infer Stream } ? Stream : "default") & keyof G[Id]]
    : never;

export interface ComponentOptions {
  /** Storm's executors. Default 1. */
  readonly parallelism?: number;
  /** Default: the parallelism. */
  readonly tasks?: number;
  /** Overrides the topology's config for this component. */
  readonly config?: Config;
}

/** A topology whose components so far make up the graph `G`. Each method returns a new one. */
export interface Topology<G = unknown> {
  spout<const Id extends string, S>(
    id: Id,
    definition: SpoutDefinition<S>,
    options?: ComponentOptions,
  ): Topology<G & Record<Id, S>>;

  bolt<const Id extends string, const In extends Input<G> | readonly Input<G>[], S>(
    id: Id,
    inputs: In,
    definition: BoltDefinition<InputFields<G, In>, S>,
    options?: ComponentOptions,
  ): Topology<G & Record<Id, S>>;

  /** Gives a bolt another input, from a component added after it. This is how a cycle is closed. */
  connect(input: Input<G> & { readonly to: keyof G & string }): Topology<G>;
}

/** Starts a topology. */
export function topology(name: string, options: { readonly config?: Config } = {}): Topology {
  const header = { name, config: options.config ?? {}, location: callSite(topology) };
  return new Builder(header, [], []) as unknown as Topology;
}

interface Header {
  readonly name: string;
  readonly config: Config;
  readonly location: Location | undefined;
}

interface Part {
  readonly id: string;
  readonly definition: ComponentDefinition;
  readonly options: ComponentOptions;
  readonly location: Location | undefined;
}

interface LooseInput {
  readonly from: string;
  readonly stream?: string;
  readonly grouping?: Grouping;
}

interface Edge extends LooseInput {
  readonly to: string;
  readonly location: Location | undefined;
}

// Registered globally, so that a topology built with another copy of this package is still recognised.
const COMPILE: unique symbol = Symbol.for("shamal.compile");

/** The blueprint of something that `topology()` built; undefined for anything else. */
export function blueprintOf(candidate: unknown): Blueprint | undefined {
  return (candidate as Partial<Builder> | null | undefined)?.[COMPILE]?.();
}

class Builder {
  readonly #header: Header;
  readonly #parts: readonly Part[];
  readonly #edges: readonly Edge[];

  constructor(header: Header, parts: readonly Part[], edges: readonly Edge[]) {
    this.#header = header;
    this.#parts = parts;
    this.#edges = edges;
  }

  spout(id: string, definition: SpoutDefinition, options: ComponentOptions = {}): Builder {
    const part = { id, definition, options, location: callSite(this.spout) };
    return new Builder(this.#header, [...this.#parts, part], this.#edges);
  }

  bolt(id: string, inputs: LooseInput | LooseInput[], definition: BoltDefinition, options: ComponentOptions = {}) {
    const location = callSite(this.bolt);
    const edges = [inputs].flat().map((input) => ({ ...input, to: id, location }));
    return new Builder(
      this.#header,
      [...this.#parts, { id, definition, options, location }],
      [...this.#edges, ...edges],
    );
  }

  connect(input: LooseInput & { to: string }): Builder {
    return new Builder(this.#header, this.#parts, [...this.#edges, { ...input, location: callSite(this.connect) }]);
  }

  [COMPILE](): Blueprint {
    const { name, config } = this.#header;
    const groupings = new Map<string, CustomGrouping>();
    const components = this.#parts.map((part) => this.#componentSpec(part, groupings));
    return {
      spec: { version: SPEC_VERSION, name, config, components },
      natives: new Map(this.#parts.flatMap(({ id, definition: { code } }) => (code ? [[id, code]] : []))),
      groupings,
      problems: [],
      locate: (path) => this.#locate(path),
    };
  }

  #componentSpec({ id, definition, options }: Part, groupings: Map<string, CustomGrouping>): ComponentSpec {
    const { role, shell, streams } = definition;
    const inputs = this.#edgesInto(id).map(({ from, stream = DEFAULT_STREAM, grouping = "shuffle" }, index) => {
      const name = `${id}/${index}`;
      if (typeof grouping === "object" && "custom" in grouping) groupings.set(name, grouping.custom);
      return { from, stream, grouping: groupingSpec(grouping, name) };
    });
    const tasks = options.tasks !== undefined && { "topology.tasks": options.tasks };
    const config = { ...definition.config, ...options.config, ...tasks };
    return { id, role, ...(shell && { shell }), streams, inputs, parallelism: options.parallelism ?? 1, config };
  }

  #edgesInto(id: string): Edge[] {
    return this.#edges.filter((edge) => edge.to === id);
  }

  #locate([section, index, key, inputIndex]: SpecPath): Location | undefined {
    const part = section === "components" ? this.#parts[index as number] : undefined;
    const edge = part && key === "inputs" ? this.#edgesInto(part.id)[inputIndex as number] : undefined;
    return (edge ?? part ?? this.#header).location;
  }
}

function groupingSpec(grouping: Grouping, name: string): GroupingSpec {
  if (typeof grouping === "string") return { type: grouping };
  if ("custom" in grouping) return { type: "custom", name };
  return "partialKey" in grouping
    ? { type: "partial-key", fields: grouping.partialKey }
    : { type: "fields", fields: grouping.fields };
}
