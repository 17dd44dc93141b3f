import { basename, dirname, isAbsolute, relative, resolve } from "node:path";
import { isFile } from "../../multilang/launch.ts";
import type { Blueprint } from "../../topology/blueprint.ts";
import { describe, nameOf } from "../../topology/describe.ts";
import { InvalidTopologyError, type Problem } from "../../topology/problem.ts";
import type { ComponentSpec } from "../../topology/spec.ts";
import { RESOURCES } from "../jar/unpack-jar.ts";
import { IGNORE_FILE, type ResourceFile } from "./resource-files.ts";

/** The components with this machine's paths made relative. Throws if one needs a file that will not be in the jar. */
export function relocate(blueprint: Blueprint, resources: string, files: readonly ResourceFile[]): ComponentSpec[] {
  const packed = new Set(files.map(({ path }) => path));
  const isWithin = (path: string, folder = resources) => !/^\.\.(\/|$)/.test(relative(folder, path));
  const project = basename(resources) === RESOURCES && dirname(resources) !== "/" ? dirname(resources) : resources;
  const problems: Problem[] = [];
  const components = blueprint.spec.components.map((component, index) => {
    const { shell } = component;
    if (!shell) return component;
    const report = (key: string, message: string) =>
      problems.push({
        message: `${nameOf(component)} ${message}`,
        location: blueprint.locate(["components", index, "shell", key]),
      });
    const cwd = resolve(resources, shell.cwd ?? ".");
    const outside = `is outside ${resources}, and only that folder is packed. Move it there`;
    if (!isWithin(cwd)) {
      report("cwd", `runs in ${describe(shell.cwd)}, which ${outside}.`);
      return component;
    }
    const moved = (key: "command" | "build", words: readonly string[]) =>
      words.map((word) => {
        const path = resolve(cwd, word);
        // An absolute path outside the project is taken for one that every machine has.
        if (isAbsolute(word) && !isWithin(path, project)) return word;
        if (isFile(path) && !packed.has(path) && !(key === "command" && shell.build)) {
          const why = isWithin(path) ? `is left out of the jar. ${fixForLeftOut(word)}` : `${outside}, or link to it.`;
          report(key, `needs ${describe(word)}, which ${why}`);
        }
        return isAbsolute(word) && isWithin(path) ? `./${relative(cwd, path)}` : word;
      });
    const relocated = {
      ...shell,
      command: moved("command", shell.command),
      ...(shell.build && { build: moved("build", shell.build) }),
      ...(shell.cwd !== undefined && { cwd: relative(resources, cwd) || "." }),
    };
    return { ...component, shell: relocated };
  });
  if (problems.length > 0) throw new InvalidTopologyError(problems);
  return components;
}

function fixForLeftOut(word: string): string {
  return /bin\/python[\d.]*$/.test(word)
    ? "Write python3, and name its libraries in shamal.python.requirements."
    : `Take it back with a "!" line in ${IGNORE_FILE}.`;
}
