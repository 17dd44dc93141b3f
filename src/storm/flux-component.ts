import type { ComponentDefinition } from "../topology/definition.ts";
import { definitionFault } from "../topology/definition-fault.ts";
import { describe, nameOf } from "../topology/describe.ts";
import { type ComponentSpec, DEFAULT_STREAM } from "../topology/spec.ts";
import { suggest } from "../topology/suggest.ts";
import { BUILTINS } from "./builtins.ts";
import { CATALOG, loadBuiltin } from "./catalog.ts";
import { Draft } from "./draft.ts";
import { scalarAt } from "./java-bean.ts";
import { playClass } from "./java-components.ts";
import { OBJECT_KEYS } from "./java-object.ts";
import { type FluxScope, readExport } from "./module-export.ts";
import { splitCommand } from "./split-command.ts";
import type { YamlNode } from "./yaml/node.ts";
import { type Placed, peekText, type Reader, type YamlRecord } from "./yaml/reader.ts";
import { SECTIONS } from "./yaml-sections.ts";

const KINDS = ["command", "module", "builtin", "className"] as const;
const SHELL_KEYS = ["outputs", "direct", "env", "cwd", "build", "lines"] as const;
/** For Storm's resource-aware scheduler, and without effect here. */
const LOAD_KEYS = ["onHeapMemoryLoad", "offHeapMemoryLoad", "cpuLoad"] as const;
export const COMPONENT_KEYS = [
  ...new Set([
    "id",
    ...KINDS,
    "export",
    "options",
    ...SHELL_KEYS,
    "config",
    "parallelism",
    "numTasks",
    ...OBJECT_KEYS,
    ...LOAD_KEYS,
  ] as const),
];
const SECTION_KEYS = Object.keys(SECTIONS);
const UNSET = -1;
const ONE_KIND = 'Give it one of "command", "module", "builtin" and "className".';

type Keys = YamlRecord<(typeof COMPONENT_KEYS)[number]>;

/** Reads an entry of `spouts` or `bolts`, in Flux's form or the short one. */
export async function readComponent(
  node: YamlNode,
  role: ComponentSpec["role"],
  scope: FluxScope,
): Promise<Draft | undefined> {
  const { reader } = scope;
  const written = peekText(node, "id");
  const owner = written === undefined ? `a ${role}` : nameOf({ role, id: written });
  const keys = reader.record(node, owner, [...COMPONENT_KEYS, ...(role === "bolt" ? SECTION_KEYS : [])]);
  const id = reader.required(keys.id, "id", node, owner);
  if (!id) return undefined;
  const draft = new Draft(id.value, role, reader);
  draft.places.note([], node);
  draft.places.note(["id"], id);

  const problemsBefore = reader.problems.length;
  await define(draft, node, keys, scope);
  readOutputs(draft, keys, reader);
  draft.isReadable &&= reader.problems.length === problemsBefore;
  if (draft.isReadable) refuseStrayKeys(draft, keys, reader);

  if (keys.env) draft.setEnv(keys.env, `"env" of ${owner}`);
  if (keys.cwd) draft.setCwd(reader.text(keys.cwd, `"cwd" of ${owner}`));
  if (keys.build) draft.setBuild(readCommand(keys.build, `"build" of ${owner}`, reader));
  draft.setLines(reader.text(keys.lines, `"lines" of ${owner}`));
  for (const [key, { value, location }] of reader.map(keys.config, `"config" of ${owner}`)) {
    draft.setConfig({ value: key, location }, value);
  }
  const parallelism = reader.integer(keys.parallelism, `"parallelism" of ${owner}`);
  if (parallelism) draft.parallelism = draft.places.take(["parallelism"], parallelism);
  const tasks = reader.integer(keys.numTasks, `"numTasks" of ${owner}`);
  if (tasks && tasks.value !== UNSET)
    draft.config.set("topology.tasks", draft.places.take(["config", "topology.tasks"], tasks));
  if (draft.isReadable) await readSections(draft, node, keys, scope);
  return draft;
}

/** They come last, so that each sees the whole of what it adds to. */
async function readSections(draft: Draft, node: YamlNode, keys: YamlRecord<string>, scope: FluxScope): Promise<void> {
  const { reader, filler } = scope;
  const problemsBefore = reader.problems.length;
  for (const [key, load] of Object.entries(SECTIONS)) {
    const section = keys[key] && filler.fill(keys[key]);
    if (section) await (await load()).read(draft, section, scope);
  }
  const isSound = reader.problems.length === problemsBefore;
  if (isSound && !draft.shell && !draft.code)
    reader.report(node, `${nameOf(draft)} does not say what it runs. ${ONE_KIND}`);
  draft.isReadable = reader.problems.length === problemsBefore;
}

async function define(draft: Draft, node: YamlNode, keys: Keys, scope: FluxScope): Promise<void> {
  const { reader, refs } = scope;
  const owner = nameOf(draft);
  const kinds = KINDS.filter((kind) => keys[kind]);
  if (kinds.length === 0 && SECTION_KEYS.some((key) => key in keys)) return;
  if (kinds.length !== 1) {
    const found = kinds.length === 0 ? "does not say what it runs" : `has both "${kinds[0]}" and "${kinds[1]}"`;
    reader.report(node, `${owner} ${found}. ${ONE_KIND}`);
  } else if (keys.command) {
    draft.setCommand(readCommand(keys.command, `"command" of ${owner}`, reader));
  } else if (keys.builtin) {
    await readBuiltin(draft, keys.builtin, keys.options, scope);
  } else if (keys.module) {
    const exported = await readExport(keys, owner, scope);
    const fault = exported && definitionFault(exported.value, draft.role);
    if (fault) reader.report(exported, `${exported.what} ${fault}`);
    else if (exported) draft.adopt(exported.value as ComponentDefinition);
  } else {
    const problemsBefore = reader.problems.length;
    await playClass(draft, keys, scope);
    const { builtin } = draft;
    // After a problem, here or in `components`, options would be missing for no fault of their own.
    const isWhole = reader.problems.length === problemsBefore && ![...refs.values()].includes(undefined);
    if (builtin && isWhole) await readBuiltin(draft, scalarAt(node.location, builtin.name), builtin.options, scope);
    else if (builtin) draft.isReadable = false;
  }
}

function readCommand(node: YamlNode, what: string, reader: Reader): Placed<Placed<string>[]> | undefined {
  if (node.kind !== "scalar") return reader.texts(node, what);
  const { text, location } = node;
  const split = splitCommand(text);
  if ("fault" in split) return reader.report(node, `${what}, ${describe(text)}, ${split.fault}`);
  return { value: split.words.map((value) => ({ value, location })), location };
}

async function readBuiltin(draft: Draft, node: YamlNode, options: YamlNode | undefined, scope: FluxScope) {
  const { reader, filler } = scope;
  const name = reader.text(node, `"builtin" of ${nameOf(draft)}`)?.value;
  if (name === undefined) return;
  const fitting = new Map(Object.entries(BUILTINS).filter(([, { role }]) => role === draft.role));
  const other = draft.role === "spout" ? "bolt" : "spout";
  const definition = fitting.get(name.toLowerCase());
  const builtin = await loadBuiltin(draft.role, name.toLowerCase());
  if (builtin) {
    const filled = filler.fill(options ?? { kind: "map", entries: new Map(), location: node.location });
    if (filled) (await import("./yaml-options.ts")).adoptBuiltin(draft, builtin, filled, reader);
  } else if (definition) {
    draft.adopt(definition);
    if (options) reader.report(options, `the built-in ${describe(name)} takes no options. Remove them.`);
  } else if (Object.hasOwn(CATALOG[other], name.toLowerCase())) {
    reader.report(node, `${describe(name)} is a built-in ${other}. Move it to "${other}s".`);
  } else {
    const known = [...fitting.keys(), ...Object.keys(CATALOG[draft.role])];
    reader.report(node, `${describe(name)} is no built-in ${draft.role}. ${suggest(name, known)}`);
  }
}

function readOutputs(draft: Draft, { outputs, direct }: Keys, reader: Reader): void {
  if (!draft.shell) return;
  const owner = nameOf(draft);
  if (outputs?.kind === "map") {
    for (const [stream, { value, location }] of outputs.entries) {
      draft.setStream({ value: stream, location }, value, `the field list of stream ${describe(stream)} of ${owner}`);
    }
  } else if (outputs) {
    draft.setStream({ value: DEFAULT_STREAM, location: outputs.location }, outputs, `"outputs" of ${owner}`);
  }
  const declared = draft.streams.map(({ id }) => id);
  for (const id of reader.texts(direct, `"direct" of ${owner}`)?.value ?? []) {
    const index = declared.indexOf(id.value);
    const stream = draft.streams[index];
    if (stream) draft.streams[index] = { ...stream, direct: true };
    else
      reader.report(
        id,
        `"direct" of ${owner} names ${describe(id.value)}, which is not among its outputs. ${suggest(id.value, declared)}`,
      );
  }
}

/** A key that would have no effect is a misunderstanding, and is not passed over. */
function refuseStrayKeys(draft: Draft, keys: Keys, reader: Reader): void {
  const refuse = (strays: readonly (keyof Keys)[], partner: string) => {
    for (const key of strays) {
      const node = keys[key];
      if (node) reader.report(node, `"${key}" of ${nameOf(draft)} goes only with "${partner}". Remove it.`);
    }
  };
  if (!draft.shell) refuse(SHELL_KEYS, "command");
  if (!keys.module) refuse(["export"], "module");
  if (!keys.builtin) refuse(["options"], "builtin");
  if (!keys.className) refuse(OBJECT_KEYS, "className");
}
