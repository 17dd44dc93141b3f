import type { Blueprint, SpecPath } from "../blueprint.ts";
import type { NativeCode } from "../component.ts";
import { describe, isPlainObject, nameOf } from "../describe.ts";
import { type ComponentSpec, DEFAULT_STREAM, LINE_FORMATS, type ShellSpec } from "../spec.ts";
import { type Findings, isCount, isName, repeatsIn } from "./finding.ts";

/** What can be wrong with each component, taken alone. */
export function* checkComponents({ spec, natives, unreadable }: Blueprint): Findings {
  const repeats = new Set(repeatsIn(spec.components.map(({ id }) => id)));
  for (const [index, component] of spec.components.entries()) {
    const { id, role, parallelism, shell } = component;
    const at = ["components", index];
    const name = nameOf(component);
    yield* checkId(id, `the id of a ${role}`, [...at, "id"]);
    if (repeats.has(index)) {
      yield { path: [...at, "id"], message: `two components have the id ${describe(id)}. Rename one.` };
    }
    if (!isCount(parallelism)) {
      const message = `the parallelism of ${name} is ${describe(parallelism)}. It must be a whole number, 1 or more.`;
      yield { path: [...at, "parallelism"], message };
    }
    yield* checkStreams(component, [...at, "streams"]);
    if (unreadable?.has(id)) continue;
    if (shell?.lines !== undefined) yield* checkLines(component, [...at, "shell", "lines"]);
    yield* shell ? checkShell(shell, name, [...at, "shell"]) : checkCode(natives.get(id), name, at);
  }
}

function* checkId(id: unknown, what: string, path: SpecPath): Findings {
  if (!isName(id)) yield { path, message: `${what} is ${describe(id)}. It must be text that is not empty.` };
  else if (id.startsWith("__")) {
    yield { path, message: `${what} is ${describe(id)}, but ids that start with "__" are the system's. Rename it.` };
  }
}

function* checkStreams(component: ComponentSpec, at: SpecPath): Findings {
  for (const [index, { id, fields }] of component.streams.entries()) {
    const stream = `stream ${describe(id)} of ${nameOf(component)}`;
    const pathOf = (field: number) => [...at, index, "fields", field];
    yield* checkId(id, `the id of a stream of ${nameOf(component)}`, [...at, index]);
    for (const [position, field] of fields.entries()) {
      if (isName(field)) continue;
      const message = `a field of ${stream} is ${describe(field)}. It must be text that is not empty.`;
      yield { path: pathOf(position), message };
    }
    for (const position of repeatsIn(fields)) {
      const message = `${stream} declares the field ${describe(fields[position])} twice. Rename or remove one.`;
      yield { path: pathOf(position), message };
    }
  }
}

function* checkShell({ command, env, cwd, build }: ShellSpec, name: string, at: SpecPath): Findings {
  yield* checkCommand(command, `the command of ${name}`, [...at, "command"]);
  if (build !== undefined) yield* checkCommand(build, `the build command of ${name}`, [...at, "build"]);
  yield* checkEnvironment(env, `the env of ${name}`, [...at, "env"]);
  if (cwd !== undefined) yield* checkSystemText(cwd, `the cwd of ${name}`, [...at, "cwd"]);
}

function* checkCommand(command: unknown, what: string, path: SpecPath): Findings {
  if (Array.isArray(command) && command.length > 0 && command[0] !== "") {
    for (const [index, argument] of command.entries()) {
      yield* checkSystemText(argument, `item ${index + 1} of ${what}`, [...path, index]);
    }
  } else {
    const fix = 'It must be a list of a program and its arguments, such as ["python3", "split.py"].';
    yield { path, message: `${what} is ${describe(command)}. ${fix}` };
  }
}

function* checkLines(component: ComponentSpec, path: SpecPath): Findings {
  const { shell, streams, role } = component;
  const name = nameOf(component);
  if (!LINE_FORMATS.some((format) => format === shell?.lines)) {
    yield { path, message: `"lines" of ${name} is ${describe(shell?.lines)}. It must be "text" or "json".` };
  }
  if (streams.some(({ id, fields, direct }) => id !== DEFAULT_STREAM || direct || fields.length === 0)) {
    yield {
      path,
      message: `${name} writes lines, which cannot name a stream or a task. Give it only "outputs", with a field or more.`,
    };
  } else if (role === "spout" && streams.length === 0) {
    yield { path, message: `${name} has no field for its lines. Give it "outputs", such as [line].` };
  }
}

export function* checkEnvironment(env: unknown, what: string, at: SpecPath): Findings {
  if (!isPlainObject(env)) {
    yield { path: at, message: `${what} is ${describe(env)}. It must be a map of names to text.` };
    return;
  }
  for (const [variable, value] of Object.entries(env)) {
    const path = [...at, variable];
    if (variable === "" || variable.includes("=") || variable.includes("\0")) {
      yield { path, message: `${what} names ${describe(variable)}. A name cannot be empty, or hold "=" or NUL.` };
    }
    yield* checkSystemText(value, `${describe(variable)} in ${what}`, path);
  }
}

function* checkSystemText(text: unknown, what: string, path: SpecPath): Findings {
  if (typeof text !== "string") yield { path, message: `${what} is ${describe(text)}. It must be text.` };
  else if (text.includes("\0")) {
    yield { path, message: `${what} is ${describe(text)}. A program cannot be given a NUL character: remove it.` };
  }
}

function* checkCode(code: NativeCode | undefined, name: string, path: SpecPath): Findings {
  if (typeof code?.create !== "function") {
    const fix = "It must be a function that returns the object for one task.";
    yield { path, message: `"create" of ${name} is ${describe(code?.create)}. ${fix}` };
  }
  if (code?.role === "bolt" && !isCount(code.concurrency)) {
    const message = `the concurrency of ${name} is ${describe(code.concurrency)}. It must be a whole number, 1 or more.`;
    yield { path, message };
  }
}
