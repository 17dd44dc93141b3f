import type { Exact } from "../values/value.ts";

export const SPEC_VERSION = 1;
export const DEFAULT_STREAM = "default";

/** Storm's flat map of dotted keys. Values keep their spelling, since children receive them. */
export type ConfigSpec = Readonly<Record<string, Exact>>;

/** A topology as plain data. Every front end compiles to this. */
export interface TopologySpec {
  readonly version: typeof SPEC_VERSION;
  readonly name: string;
  readonly config: ConfigSpec;
  readonly components: readonly ComponentSpec[];
}

export interface ComponentSpec {
  readonly id: string;
  readonly role: "spout" | "bolt";
  /** Absent for a native component, whose code is found under its id in the blueprint. */
  readonly shell?: ShellSpec;
  readonly streams: readonly StreamSpec[];
  readonly inputs: readonly InputSpec[];
  readonly parallelism: number;
  /** Overrides the topology's config. A task count is `topology.tasks` here, as in Storm. */
  readonly config: ConfigSpec;
}

export interface ShellSpec {
  readonly command: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Relative to the resources folder, which is the default. */
  readonly cwd?: string;
  /** Run once, before any task starts. */
  readonly build?: readonly string[];
  /** Set for a program that reads and writes lines, instead of multilang. */
  readonly lines?: LineFormat;
}

export const LINE_FORMATS = ["text", "json"] as const;
export type LineFormat = (typeof LINE_FORMATS)[number];

export interface StreamSpec {
  readonly id: string;
  readonly fields: readonly string[];
  readonly direct: boolean;
}

export interface InputSpec {
  readonly from: string;
  readonly stream: string;
  readonly grouping: GroupingSpec;
}

export const KEYLESS_GROUPINGS = ["shuffle", "local-or-shuffle", "none", "all", "global", "direct"] as const;
export const KEYED_GROUPINGS = ["fields", "partial-key"] as const;

export type GroupingSpec =
  | { readonly type: (typeof KEYLESS_GROUPINGS)[number] }
  | { readonly type: (typeof KEYED_GROUPINGS)[number]; readonly fields: readonly string[] }
  /** `name` finds the code in the blueprint. */
  | { readonly type: "custom"; readonly name: string };
