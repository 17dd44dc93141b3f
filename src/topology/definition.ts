import type { Value } from "../values/value.ts";
import type {
  BasicOutput,
  Bolt,
  BoltCode,
  BoltOutput,
  Config,
  Fields,
  Spout,
  SpoutCode,
  TaskContext,
} from "./component.ts";
import { describe } from "./describe.ts";
import { DEFAULT_STREAM, type GroupingSpec, type LineFormat, type ShellSpec, type StreamSpec } from "./spec.ts";
import { readStateOption, type StateOptions } from "./state-option.ts";
import { suggest } from "./suggest.ts";

const BOLT_KEYS = ["create", "concurrency", "ordered"];
const SHELL_KEYS = ["command", "env", "cwd", "build", "lines"];

declare const types: unique symbol;

/** Carries a field's type to the compiler. */
export interface Field<T extends Value> {
  readonly [types]?: T;
}

/** Types a field: `outputs: { word: field<string>() }`. */
export function field<T extends Value = Value>(): Field<T> {
  return {};
}

/** A stream's fields in order: names alone, or names with types. */
export type FieldList = readonly string[] | { readonly [name: string]: Field<Value> };

export type StreamLists = { readonly [stream: string]: FieldList };
export type NoStreams = Record<never, never>;

type FieldsOf<List> = List extends readonly string[]
  ? { readonly [Name in List[number]]: Value }
  : { readonly [Name in keyof List]: List[Name] extends Field<infer T> ? T : never };

export type StreamsOf<Outputs, Named> = ([Outputs] extends [never]
  ? unknown
  : { readonly default: FieldsOf<Outputs> }) & {
  readonly [Stream in keyof Named]: FieldsOf<Named[Stream]>;
};

export interface Declaration<Outputs, Named> {
  /** The fields of the stream `default`. */
  readonly outputs?: Outputs;
  /** Named streams and their fields. */
  readonly streams?: Named;
  /** The streams whose emits name their receiving task. */
  readonly direct?: readonly NoInfer<(keyof Named & string) | "default">[];
  readonly config?: Config;
}

interface Definition<Role, Code> {
  readonly role: Role;
  readonly streams: readonly StreamSpec[];
  readonly config: Config;
  readonly shell?: ShellSpec;
  readonly code?: Code;
  /** @internal */
  readonly front?: Front | undefined;
  /** What is wrong with the options that it was made from, as the rest of a sentence about it. */
  readonly fault?: string | undefined;
}

/** A bolt that takes the inputs of another, and feeds it. */
export interface Front {
  /** Its id is that of the bolt behind it, followed by this. */
  readonly suffix: string;
  readonly definition: ComponentDefinition;
  /** How its default stream reaches the bolt behind it. */
  readonly grouping: GroupingSpec;
}

/** A spout that can be added to a topology. `S` is what it emits. */
export interface SpoutDefinition<S = unknown> extends Definition<"spout", SpoutCode> {
  readonly [types]?: S;
}

/** A bolt that can be added to a topology. `F` is what it reads, and `S` what it emits. */
export interface BoltDefinition<F = never, S = unknown> extends Definition<"bolt", BoltCode> {
  readonly [types]?: (input: F) => S;
}

export type ComponentDefinition = SpoutDefinition | BoltDefinition;

export interface SpoutOptions<Outputs, Named, Id> extends Declaration<Outputs, Named> {
  /** Called once per task, and again after a restart. */
  create(context: TaskContext): Spout<NoInfer<StreamsOf<Outputs, Named>>, Id>;
}

export interface BoltOptions<F, Outputs, Named, Out> extends Declaration<Outputs, Named> {
  /** How many calls of an async `execute` may be under way in one task. Default 1. */
  readonly concurrency?: number;
  /** Whether concurrent calls deliver their emits in the order of their inputs. Default true. */
  readonly ordered?: boolean;
  /** Called once per task, and again after a restart. */
  create(context: TaskContext): Bolt<F, Out>;
}

export interface ShellOptions<Outputs, Named> extends Declaration<Outputs, Named> {
  /** The program and its arguments. No shell is involved. */
  readonly command: readonly string[];
  /** Added to the inherited environment. As in Storm, `PATH` is appended to the inherited one. */
  readonly env?: Readonly<Record<string, string>>;
  /** Relative to the resources folder, which is the default. */
  readonly cwd?: string;
  /** A command that is run once, in the same folder, before any task starts. */
  readonly build?: readonly string[];
  /** For a program that knows nothing of multilang: a Unix filter as a bolt, or a command's output as a spout. */
  readonly lines?: LineFormat;
}

export interface ShellBoltOptions<Outputs, Named> extends ShellOptions<Outputs, Named> {
  /** Gives the program a dictionary that survives a crash. */
  readonly state?: boolean | StateOptions;
}

/** A spout written in TypeScript. */
export function spout<
  const Outputs extends FieldList = never,
  const Named extends StreamLists = NoStreams,
  Id = unknown,
>(options: SpoutOptions<Outputs, Named, Id>): SpoutDefinition<StreamsOf<Outputs, Named>> {
  return {
    ...declare("spout", options, ["create"]),
    code: { role: "spout", create: options.create as SpoutCode["create"] },
  };
}

/** A bolt that anchors and acks by hand. */
export function bolt<F = Fields, const Outputs extends FieldList = never, const Named extends StreamLists = NoStreams>(
  options: BoltOptions<F, Outputs, Named, BoltOutput<NoInfer<StreamsOf<Outputs, Named>>>>,
): BoltDefinition<F, StreamsOf<Outputs, Named>> {
  return { ...declare("bolt", options, BOLT_KEYS), code: boltCode("manual", options) };
}

/** A bolt whose emits are anchored to its input, which is acked when `execute` ends. */
export function basicBolt<
  F = Fields,
  const Outputs extends FieldList = never,
  const Named extends StreamLists = NoStreams,
>(
  options: BoltOptions<F, Outputs, Named, BasicOutput<NoInfer<StreamsOf<Outputs, Named>>>>,
): BoltDefinition<F, StreamsOf<Outputs, Named>> {
  return { ...declare("bolt", options, BOLT_KEYS), code: boltCode("auto", options) };
}

/** A spout that is a program speaking multilang. */
export function shellSpout<const Outputs extends FieldList = never, const Named extends StreamLists = NoStreams>(
  options: ShellOptions<Outputs, Named>,
): SpoutDefinition<StreamsOf<Outputs, Named>> {
  return { ...declare("spout", options, SHELL_KEYS), shell: shellSpec(options) };
}

/** A bolt that is a program speaking multilang. */
export function shellBolt<const Outputs extends FieldList = never, const Named extends StreamLists = NoStreams>(
  options: ShellBoltOptions<Outputs, Named>,
): BoltDefinition<unknown, StreamsOf<Outputs, Named>> {
  return { ...declareWithState(options, SHELL_KEYS, options.state), shell: shellSpec(options) };
}

export function declareWithState(
  options: Declaration<FieldList, StreamLists>,
  ownKeys: readonly string[],
  stateOption: unknown,
) {
  const declared = declare("bolt" as const, options, [...ownKeys, "state"]);
  const { config, fault } = readStateOption(stateOption);
  return { ...declared, config: { ...declared.config, ...config }, fault: declared.fault ?? fault };
}

export function fieldNames(list: FieldList): readonly string[] {
  return Array.isArray(list) ? list : Object.keys(list);
}

/** Modules are run without type-checking, where a misspelt option would pass unseen. */
export function strayOption(options: object, known: readonly string[]): string | undefined {
  const stray = Object.keys(options).find((key) => !known.includes(key));
  return stray && `has the unknown option "${stray}". ${suggest(stray, known)}`;
}

function declare<Role>(role: Role, options: Declaration<FieldList, StreamLists>, ownKeys: readonly string[]) {
  const { outputs, streams, direct = [], config = {} } = options;
  const lists = Object.entries({ ...(outputs && { [DEFAULT_STREAM]: outputs }), ...streams });
  const directIds = [direct].flat();
  const fault =
    strayOption(options, ["outputs", "streams", "direct", "config", ...ownKeys]) ?? streamsFault(lists, directIds);
  const specs = lists.map(([id, list]) => ({ id, fields: fieldNames(list ?? []), direct: directIds.includes(id) }));
  return { role, streams: specs, config, fault };
}

/** The mistakes that would leave no trace in the spec, or a misleading one: text has a field for each letter. */
function streamsFault(lists: readonly [id: string, fields: unknown][], direct: readonly string[]): string | undefined {
  for (const [id, list] of lists) {
    if (typeof list === "object" && list !== null) continue;
    return `has the fields ${describe(list)} for stream ${describe(id)}. They must be a list, such as ["word"].`;
  }
  const ids = lists.map(([id]) => id);
  const stray = direct.find((id) => !ids.includes(id));
  if (stray === undefined) return undefined;
  return `has ${describe(stray)} in "direct", which is not among its streams. ${suggest(stray, ids)}`;
}

function boltCode<F, Outputs, Named, Out>(
  acking: BoltCode["acking"],
  options: BoltOptions<F, Outputs, Named, Out>,
): BoltCode {
  const { concurrency = 1, ordered = true, create } = options;
  return { role: "bolt", acking, concurrency, ordered, create: create as unknown as BoltCode["create"] };
}

function shellSpec<Outputs, Named>({ command, env = {}, cwd, build, lines }: ShellOptions<Outputs, Named>): ShellSpec {
  const given = Object.entries({ cwd, build, lines }).filter(([, value]) => value !== undefined);
  return { command, env, ...Object.fromEntries(given) };
}
