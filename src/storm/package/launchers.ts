import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { quoteWord } from "../../multilang/diagnosis.ts";
import { installationsFor } from "../../multilang/libraries.ts";
import { configOf, settingsOf } from "../../topology/settings.ts";
import type { ComponentSpec, TopologySpec } from "../../topology/spec.ts";
import type { JarEntry } from "../jar/write-jar.ts";
import { OWN_FOLDER } from "./manifest.ts";
import type { ResourceFile } from "./resource-files.ts";

const ADAPTERS = fileURLToPath(new URL("../../../adapters", import.meta.url));
const SHIPPED = /^((python|javascript)\/(storm|fallback)|ruby\/(lib|fallback)|launcher|libraries)\/|^shell\/storm\.sh$/;

/** Thrift gives a shell component two arguments and no environment, so each gets a script. Relative to `resources/`. */
export function launcherOf({ components }: TopologySpec, { id }: ComponentSpec): string {
  const number = components.findIndex((component) => component.id === id) + 1;
  return `${OWN_FOLDER}/launch/${number}-${id.replace(/[^\w-]+/g, "_").slice(0, 64)}.sh`;
}

/** Whether Shamal's own code must run the component on Storm. */
export function isServed({ shell }: ComponentSpec): boolean {
  return shell === undefined || shell.lines !== undefined;
}

/** All that Storm needs to start the components, but their code. */
export function launchFiles(spec: TopologySpec, files: readonly ResourceFile[]): JarEntry[] {
  const adapters = readdirSync(ADAPTERS, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.endsWith(".pyc"))
    .map(({ parentPath, name }) => relative(ADAPTERS, join(parentPath, name)))
    .filter((name) => SHIPPED.test(name))
    .sort();
  const executables = files.filter(({ executable }) => executable).map(({ name }) => `${name}\0`);
  return [
    ...spec.components.map((each) => ({ name: launcherOf(spec, each), content: scriptFor(spec, each) })),
    { name: `${OWN_FOLDER}/executables`, content: executables.join("") },
    ...adapters.map((name) => ({
      name: `${OWN_FOLDER}/adapters/${name}`,
      content: readFileSync(join(ADAPTERS, name)),
    })),
  ];
}

function scriptFor(spec: TopologySpec, component: ComponentSpec): string {
  const { id, shell } = component;
  const { PATH, ...env } = shell?.env ?? {};
  const installations = shell ? installationsFor(shell.command, settingsOf(configOf(spec, component))) : [];
  const words = [
    ...["exec", "env", "--", ...Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    ...["sh", `${OWN_FOLDER}/adapters/launcher/launch.sh`],
    ...(PATH === undefined ? [] : ["--path", PATH]),
    ...(shell?.cwd === undefined ? [] : ["--cwd", shell.cwd]),
    ...installations.flatMap(({ interpreter, installer, file }) => ["--libraries", interpreter, installer, file]),
    ...(shell?.build ? ["--build", ["exec", ...shell.build].map(quoteWord).join(" ")] : []),
    ...(shell && !isServed(component) ? ["--run", ...shell.command] : ["--serve", id]),
  ];
  return `#!/bin/sh\n${words.map(quoteWord).join(" ")}\n`;
}
