import { existsSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import type { Blueprint } from "../../topology/blueprint.ts";
import { describe, nameOf } from "../../topology/describe.ts";
import type { Problem } from "../../topology/problem.ts";
import { type ComponentSpec, type ConfigSpec, type GroupingSpec, SPEC_VERSION } from "../../topology/spec.ts";
import { parseJsonExactly } from "../../values/json-parse.ts";
import { type ConfigEntries, type DescribedComponent, type DescribedInput, describeTopology } from "./description.ts";
import { type Project, readProject } from "./project.ts";

const KEYLESS: Readonly<Record<string, GroupingSpec>> = {
  shuffle: { type: "shuffle" },
  all: { type: "all" },
  none: { type: "none" },
  direct: { type: "direct" },
  local_or_shuffle: { type: "local-or-shuffle" },
};

export interface StreamparseOptions {
  /** One of the `envs` of config.json. Needed where it has several. */
  readonly environment?: string | undefined;
}

/** Reads a topology of a streamparse project. Throws an `InvalidTopologyError` if it cannot be imported. */
export async function readStreamparse(
  file: string,
  options: StreamparseOptions = {},
): Promise<{ blueprint: Blueprint; resources: string; requirements?: string }> {
  const project = await readProject(file, options.environment);
  const { name, config, ownKeys, components } = await describeTopology(resolve(file), project);
  const blueprint: Blueprint = {
    spec: {
      version: SPEC_VERSION,
      name,
      config: configOf(config),
      components: components.map((component) => componentOf(component, project)),
    },
    natives: new Map(),
    groupings: new Map(),
    problems: components.flatMap((component) => [...javaIn(component)]),
    unreadable: new Set(components.filter(({ shell }) => !shell).map(({ id }) => id)),
    locate([section, key]) {
      if (section === "components") return components[key as number]?.location ?? { file };
      return { file: section === "config" && !ownKeys.includes(key as string) ? project.configFile : file };
    },
  };
  const requirements = join(project.requirements, `${parse(file).name}.txt`);
  return { blueprint, resources: project.sources, ...(existsSync(requirements) && { requirements }) };
}

function componentOf(component: DescribedComponent, project: Project): ComponentSpec {
  const { id, role, shell, streams, par } = component;
  return {
    id,
    role,
    ...(shell && { shell: { command: commandOf(shell.command, shell.script, project), env: {} } }),
    streams,
    inputs: component.inputs.map((input) => ({ from: input.from, stream: input.stream, grouping: groupingOf(input) })),
    parallelism: typeof par === "object" ? (par[project.environment] ?? 1) : par,
    config: configOf(component.config),
  };
}

/** The script is one argument, as on Storm. streamparse gives `-s` to every command, though only its own takes it. */
function commandOf(program: string, script: string, { serializer }: Project): string[] {
  if (serializer && program === "streamparse_run") return [program, `-s ${serializer} ${script}`];
  return script === "" ? [program] : [program, script];
}

function groupingOf({ kind, fields }: DescribedInput): GroupingSpec {
  if (fields) return fields.length === 0 ? { type: "global" } : { type: "fields", fields };
  // A custom one is a problem of its own.
  return KEYLESS[kind] ?? { type: "shuffle" };
}

function configOf(entries: ConfigEntries): ConfigSpec {
  return Object.fromEntries(entries.map(([key, json]) => [key, parseJsonExactly(json)]));
}

function* javaIn(component: DescribedComponent): Iterable<Problem> {
  const { location, shell, javaClass, inputs } = component;
  const java = (name: string | null) =>
    `${name ? `the Java class ${describe(name)}` : "a serialized Java object"}, and Shamal has no JVM`;
  if (!shell) {
    yield {
      location,
      message: `${nameOf(component)} is ${java(javaClass)}. Write it in Python, or as a shell command.`,
    };
  }
  for (const input of inputs.filter(({ kind }) => kind.startsWith("custom"))) {
    const groups = `${nameOf(component)} groups the tuples of ${describe(input.from)}`;
    yield { location, message: `${groups} by ${java(input.javaClass)}. Use Grouping.fields, or a direct stream.` };
  }
}
