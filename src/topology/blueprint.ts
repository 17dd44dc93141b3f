import type { Exact } from "../values/value.ts";
import type { CustomGrouping, NativeCode } from "./component.ts";
import type { Hooks } from "./hooks.ts";
import type { Location, Problem } from "./problem.ts";
import type { ConfigSpec, TopologySpec } from "./spec.ts";

/** The way from a spec's root to one of its parts, such as `["components", 2, "inputs", 0, "stream"]`. */
export type SpecPath = readonly (string | number)[];

/** A spec, with what cannot be plain data: the native code that it names, and where the user wrote each part. */
export interface Blueprint {
  readonly spec: TopologySpec;
  /** By component id. */
  readonly natives: ReadonlyMap<string, NativeCode>;
  /** By the name in the grouping's spec. */
  readonly groupings: ReadonlyMap<string, CustomGrouping>;
  readonly hooks?: readonly Hooks[] | undefined;
  /** Mistakes that the front end found and the spec cannot show. Validation reports them with its own. */
  readonly problems: readonly Problem[];
  /** What the front end found that is legal, but probably not meant. */
  readonly warnings?: readonly Problem[];
  /** Components whose definition is among the problems. Their streams are unknown, so no subscriber is blamed. */
  readonly unreadable?: ReadonlySet<string>;
  /** The config that was filled into options, which a later `-c` can no longer reach. */
  readonly filled?: ConfigSpec;
  /** The Trident streams that a YAML file declared, from which a jar makes the code again. */
  readonly trident?: Exact | undefined;
  /** Where the part at `path` was written, or else the nearest part around it. */
  locate(path: SpecPath): Location | undefined;
}
