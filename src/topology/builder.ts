import type { Blueprint } from "./blueprint.ts";
import { callSite } from "./call-site.ts";
import { type Calls, compile } from "./compile.ts";
import type { Config, CustomGrouping } from "./component.ts";
import type { BoltDefinition, SpoutDefinition } from "./definition.ts";
import type { Hooks } from "./hooks.ts";
import type { KEYLESS_GROUPINGS } from "./spec.ts";

/** Which of a bolt's tasks get each tuple. */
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

/** A component's parallelism, and its own config. */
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

/** A topology, whatever its graph; or one of Trident. */
export type AnyTopology = Readonly<Record<keyof Topology, unknown>> | { readonly newStream: unknown };

export interface TopologyOptions {
  readonly config?: Config;
  readonly hooks?: readonly Hooks[];
}

/** Starts a topology. */
export function topology(name: string, options: TopologyOptions = {}): Topology {
  const header = { name, options, location: callSite(topology) };
  return topologyOf({ header, parts: [], connections: [] });
}

/** For a builder of another shape, which records its own callers' places. */
export function topologyOf(calls: Calls): Topology {
  return new Builder(calls) as unknown as Topology;
}

// Registered globally, so that a topology built with another copy of this package is still recognised.
export const COMPILE: unique symbol = Symbol.for("shamal.compile");

/** The blueprint of something that `topology()` built; undefined for anything else. */
export function blueprintOf(candidate: unknown): Blueprint | undefined {
  return (candidate as Partial<Builder> | null | undefined)?.[COMPILE]?.();
}

/** Only records its calls, so that no mistake throws before all of them can be reported. */
class Builder {
  readonly #calls: Calls;

  constructor(calls: Calls) {
    this.#calls = calls;
  }

  spout(id: string, definition: unknown, options: unknown = {}): Builder {
    const part = { role: "spout", id, inputs: [], definition, options, location: callSite(this.spout) } as const;
    return new Builder({ ...this.#calls, parts: [...this.#calls.parts, part] });
  }

  bolt(id: string, inputs: unknown, definition: unknown, options: unknown = {}): Builder {
    const location = callSite(this.bolt);
    const part = { role: "bolt", id, inputs: [inputs].flat(), definition, options, location } as const;
    return new Builder({ ...this.#calls, parts: [...this.#calls.parts, part] });
  }

  connect(input: unknown): Builder {
    const connection = { input, location: callSite(this.connect) };
    return new Builder({ ...this.#calls, connections: [...this.#calls.connections, connection] });
  }

  [COMPILE](): Blueprint {
    return compile(this.#calls);
  }
}
