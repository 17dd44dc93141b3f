import type { Blueprint, SpecPath } from "./blueprint.ts";
import { isName } from "./checks/finding.ts";
import type { CustomGrouping, NativeCode } from "./component.ts";
import type { ComponentDefinition, Front } from "./definition.ts";
import { definitionFault } from "./definition-fault.ts";
import { describe, isPlainObject, nameOf } from "./describe.ts";
import { withFronts } from "./fronts.ts";
import { type Hooks, markedForHooks } from "./hooks.ts";
import type { Location, Problem } from "./problem.ts";
import {
  type ComponentSpec,
  type ConfigSpec,
  DEFAULT_STREAM,
  type GroupingSpec,
  type InputSpec,
  KEYLESS_GROUPINGS,
  SPEC_VERSION,
} from "./spec.ts";
import { suggest } from "./suggest.ts";

/** The calls made on a builder. Plain JavaScript may have passed anything. */
export interface Calls {
  readonly header: Call & { readonly name: string; readonly options: unknown };
  readonly parts: readonly Part[];
  readonly connections: readonly (Call & { readonly input: unknown })[];
}

interface Call {
  readonly location: Location | undefined;
}

interface Part extends Call {
  readonly role: ComponentSpec["role"];
  readonly id: string;
  readonly inputs: readonly unknown[];
  readonly definition: unknown;
  readonly options: unknown;
}

interface Edge extends Call {
  readonly input: InputSpec;
}

type Options = Readonly<Record<string, unknown>>;

const INPUT_KEYS = ["from", "stream", "grouping"];

/** Reports the arguments that have the wrong shape. Wrong values go into the spec, for validation to find. */
export function compile(calls: Calls): Blueprint {
  return new Compiler(calls).blueprint();
}

class Compiler {
  readonly #calls: Calls;
  readonly #edges = new Map<Part, Edge[]>();
  readonly #natives = new Map<string, NativeCode>();
  readonly #fronts = new Map<string, Front>();
  readonly #groupings = new Map<string, CustomGrouping>();
  readonly #unreadable = new Set<string>();
  readonly #problems: Problem[] = [];

  constructor(calls: Calls) {
    this.#calls = calls;
  }

  blueprint(): Blueprint {
    const { header, parts, connections } = this.#calls;
    const options = this.#options(header.options, "the options of the topology", header, ["config", "hooks"]);
    const hooks = [options.hooks ?? []].flat() as Hooks[];
    const config = this.#options(options.config, "the config of the topology", header) as ConfigSpec;
    for (const part of parts) for (const input of part.inputs) this.#subscribe(part, input, part, INPUT_KEYS);
    for (const connection of connections) this.#connect(connection.input, connection);
    const components = parts.map((part) => this.#component(part));
    const blueprint: Blueprint = {
      spec: { version: SPEC_VERSION, name: header.name, config: markedForHooks(config, hooks), components },
      natives: this.#natives,
      groupings: this.#groupings,
      hooks,
      problems: this.#problems,
      unreadable: this.#unreadable,
      locate: (path) => this.#locate(path),
    };
    return withFronts(blueprint, this.#fronts);
  }

  #component(part: Part): ComponentSpec {
    const { id, role } = part;
    const name = nameOf(part);
    const options = this.#options(part.options, `the options of ${name}`, part, ["parallelism", "tasks", "config"]);
    const { shell, code, front, streams = [], config: declared } = this.#definition(part) ?? {};
    if (code) this.#natives.set(id, code);
    if (front) this.#fronts.set(id, front);
    const config = {
      ...this.#options(declared, `the config of ${name}`, part),
      ...this.#options(options.config, `the config of ${name}`, part),
      ...(options.tasks !== undefined && { "topology.tasks": options.tasks }),
    } as ConfigSpec;
    const inputs = this.#edges.get(part)?.map(({ input }) => input) ?? [];
    const parallelism = (options.parallelism ?? 1) as number;
    return { id, role, ...(shell && { shell }), streams, inputs, parallelism, config };
  }

  #definition(part: Part): ComponentDefinition | undefined {
    const fault = definitionFault(part.definition, part.role);
    if (fault === undefined) return part.definition as ComponentDefinition;
    this.#report(part, `the definition of ${nameOf(part)} ${fault}`);
    this.#unreadable.add(part.id);
    return undefined;
  }

  #connect(input: unknown, call: Call): void {
    const to = isPlainObject(input) ? input.to : undefined;
    const part = this.#calls.parts.find(({ id }) => id === to);
    if (part) {
      this.#subscribe(part, input, call, [...INPUT_KEYS, "to"]);
    } else if (typeof to === "string") {
      const bolts = this.#calls.parts
        .filter(({ role }) => role === "bolt")
        .map(({ id }) => id)
        .filter(isName);
      this.#report(call, `connect() leads to ${describe(to)}, which is no bolt. ${suggest(to, bolts)}`);
    } else {
      this.#report(call, `connect() was given ${describe(input)}. It takes { from: "an id", to: "a bolt's id" }.`);
    }
  }

  #subscribe(part: Part, written: unknown, call: Call, keys: readonly string[]): void {
    const what = `an input of ${nameOf(part)}`;
    if (!isPlainObject(written) || typeof written.from !== "string") {
      const fix = 'It must be { from: "an id" }, with a stream and a grouping if need be.';
      this.#report(call, `${what} is ${describe(written)}. ${fix}`);
      return;
    }
    const { stream = DEFAULT_STREAM, grouping = "shuffle" } = this.#options(written, what, call, keys);
    const edges = this.#edges.get(part) ?? [];
    const spec = this.#grouping(grouping, `${isName(part.id) ? part.id : ""}/${edges.length}`);
    if (!spec) {
      const names = KEYLESS_GROUPINGS.map((type) => `"${type}"`).join(", ");
      const fix = `It must be ${names}, { fields: [...] }, { partialKey: [...] } or { custom: aFunction }.`;
      this.#report(call, `the grouping of ${what} is ${describe(grouping)}. ${fix}`);
    }
    const input: InputSpec = { from: written.from, stream: stream as string, grouping: spec ?? { type: "shuffle" } };
    this.#edges.set(part, [...edges, { input, location: call.location }]);
  }

  #grouping(grouping: unknown, name: string): GroupingSpec | undefined {
    const needsArgument = ["fields", "partial-key", "custom"].includes(grouping as string);
    if (typeof grouping === "string" && !needsArgument) return { type: grouping } as GroupingSpec;
    if (!isPlainObject(grouping) || Object.keys(grouping).length !== 1) return undefined;
    if ("fields" in grouping) return { type: "fields", fields: grouping.fields as string[] };
    if ("partialKey" in grouping) return { type: "partial-key", fields: grouping.partialKey as string[] };
    if (!("custom" in grouping)) return undefined;
    this.#groupings.set(name, grouping.custom as CustomGrouping);
    return { type: "custom", name };
  }

  #options(written: unknown, what: string, call: Call, keys?: readonly string[]): Options {
    if (!isPlainObject(written)) {
      if (written !== undefined) this.#report(call, `${what} must be an object, not ${describe(written)}.`);
      return {};
    }
    for (const key of Object.keys(written)) {
      if (keys && !keys.includes(key)) this.#report(call, `"${key}" is unknown in ${what}. ${suggest(key, keys)}`);
    }
    return written;
  }

  #report({ location }: Call, message: string): void {
    this.#problems.push({ message, location });
  }

  #locate([section, index, key, inputIndex]: SpecPath): Location | undefined {
    const part = section === "components" ? this.#calls.parts[index as number] : undefined;
    const edge = part && key === "inputs" ? this.#edges.get(part)?.[inputIndex as number] : undefined;
    return (edge ?? part ?? this.#calls.header).location;
  }
}
