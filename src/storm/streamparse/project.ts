import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isFolder } from "../../multilang/launch.ts";
import { describe, isPlainObject } from "../../topology/describe.ts";
import { refuse as refuseAt } from "../../topology/problem.ts";
import { suggest } from "../../topology/suggest.ts";
import { readText } from "../text-file.ts";

const SERIALIZERS = ["json", "msgpack"];

/** The streamparse project around a topology's file. Its paths are absolute. */
export interface Project {
  readonly folder: string;
  readonly sources: string;
  /** Holds a list of libraries for each topology. */
  readonly requirements: string;
  readonly configFile: string;
  /** The text of `config.json`. */
  readonly configText: string;
  /** The chosen one of its `envs`. */
  readonly environment: string;
  readonly serializer: string | undefined;
}

export async function readProject(file: string, environmentName: string | undefined): Promise<Project> {
  const folder = folderWithConfig(dirname(resolve(file)));
  if (folder === undefined) {
    refuse(file, "a Python topology belongs to a streamparse project, but no folder above it has a config.json.");
  }
  const [configFile, sources] = [join(folder, "config.json"), join(folder, "src")];
  const result = await readText(configFile);
  if ("fault" in result) refuse(configFile, `this file ${result.fault}`);
  const config = parse(result.text, configFile);
  const envs = isPlainObject(config.envs) ? config.envs : {};
  const environment = chooseEnvironment(Object.keys(envs), environmentName, configFile);
  const chosen = objectOr(envs[environment], `the environment ${describe(environment)}`, configFile);
  for (const key of ["options", "log"]) {
    if (key in chosen) objectOr(chosen[key], `"${key}" of the environment ${describe(environment)}`, configFile);
  }
  const serializer = ("serializer" in chosen ? chosen : config).serializer ?? undefined;
  if (serializer !== undefined && !SERIALIZERS.includes(serializer as string)) {
    refuse(configFile, `"serializer" is ${describe(serializer)}. It must be "json" or "msgpack".`);
  }
  if (!isFolder(sources)) refuse(configFile, "a streamparse project keeps its components in src/, beside this file.");
  const requirements = resolve(folder, String(config.virtualenv_specs ?? "virtualenvs"));
  const configText = result.text;
  return { folder, sources, requirements, configFile, configText, environment, serializer: serializer as string };
}

function folderWithConfig(folder: string): string | undefined {
  if (existsSync(join(folder, "config.json"))) return folder;
  return dirname(folder) === folder ? undefined : folderWithConfig(dirname(folder));
}

function parse(text: string, file: string): Readonly<Record<string, unknown>> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    refuse(file, `this file is not JSON: ${(error as Error).message}`);
  }
  return objectOr(value, "this file", file);
}

function objectOr(value: unknown, what: string, file: string): Readonly<Record<string, unknown>> {
  return isPlainObject(value) ? value : refuse(file, `${what} is ${describe(value)}. It must be a JSON object.`);
}

function chooseEnvironment(names: readonly string[], given: string | undefined, file: string): string {
  const [first] = names;
  if (first === undefined) refuse(file, '"envs" must name an environment, as in "envs": {"prod": {}}.');
  if (given === undefined && names.length > 1) {
    refuse(file, `"envs" has ${names.map((name) => describe(name)).join(", ")}. Choose one with --environment.`);
  }
  if (given !== undefined && !names.includes(given)) {
    refuse(file, `"envs" has no environment ${describe(given)}. ${suggest(given, names)}`);
  }
  return given ?? first;
}

function refuse(file: string, message: string): never {
  return refuseAt(message, { file });
}
