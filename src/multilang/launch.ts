import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import type { Settings } from "../topology/settings.ts";
import type { ShellSpec } from "../topology/spec.ts";

const ADAPTERS = fileURLToPath(new URL("../../adapters/", import.meta.url));
const RUBY_FALLBACK = join(ADAPTERS, "ruby", "fallback");
const NODE_FALLBACK = join(ADAPTERS, "javascript", "fallback", "preload.cjs");

/** Everything that decides how a child is started. */
export interface Launch {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export function launchOf(shell: ShellSpec, resources: string, settings: Settings): Launch {
  const shared = Object.entries(settings["topology.environment"] ?? {}).map(([name, value]) => [name, String(value)]);
  const inherited: Launch["env"] = { ...process.env, ...Object.fromEntries(shared) };
  const env = { ...inherited, ...shell.env };
  const active = env.VIRTUAL_ENV || env.CONDA_PREFIX;
  const activeBin = active && join(active, "bin");
  const missingBin = activeBin && !inherited.PATH?.split(delimiter).includes(activeBin) ? activeBin : undefined;
  env.PATH = searchPath(missingBin, inherited.PATH, shell.env.PATH, join(ADAPTERS, "shell"));
  env.PYTHONPATH = searchPath(env.PYTHONPATH, join(ADAPTERS, "python", "fallback"));
  if (settings["shamal.use.adapters"]) Object.assign(env, replacingClients(env));
  const cwd = resolve(resources, shell.cwd ?? ".");
  return { command: shell.command, cwd, env: { ...env, ...rubyFallback(env), ...nodeFallback(env) } };
}

/** The Ruby and Node fallbacks read the variable. Python puts a script's folder first, so it takes an import hook. */
function replacingClients({ PYTHONPATH }: Launch["env"]): Launch["env"] {
  return { SHAMAL_USE_ADAPTERS: "1", PYTHONPATH: searchPath(join(ADAPTERS, "python", "replace"), PYTHONPATH) };
}

/** No search path applies to `require "./storm"`, so a file that Ruby loads first supplies it. */
function rubyFallback({ RUBYOPT, RUBYLIB }: Launch["env"]): Launch["env"] {
  if (!/\s/.test(RUBY_FALLBACK)) return { RUBYOPT: options(RUBYOPT, `-r${join(RUBY_FALLBACK, "shamal_fallback")}`) };
  // RUBYOPT has no quoting. This way is second best, since it breaks if a wrapper script replaces RUBYLIB.
  return { RUBYOPT: options(RUBYOPT, "-rshamal_fallback"), RUBYLIB: searchPath(RUBYLIB, RUBY_FALLBACK) };
}

function nodeFallback({ NODE_OPTIONS }: Launch["env"]): Launch["env"] {
  return { NODE_OPTIONS: options(NODE_OPTIONS, `--require "${NODE_FALLBACK.replace(/["\\]/g, "\\$&")}"`) };
}

function options(own: string | undefined, ours: string): string {
  return own ? `${own} ${ours}` : ours;
}

/** The file that the command names: the first executable one on the child's PATH, else the first that exists. */
export function findProgram({ command: [program = ""], cwd, env }: Launch): string | undefined {
  const folders = program.includes("/") ? ["."] : (env.PATH ?? "").split(delimiter);
  const files = folders.map((folder) => resolve(cwd, folder, program)).filter(isFile);
  return files.find(isExecutable) ?? files[0];
}

export function isFile(path: string): boolean {
  return succeeds(() => statSync(path).isFile());
}

export function isFolder(path: string): boolean {
  return succeeds(() => statSync(path).isDirectory());
}

export function isExecutable(path: string): boolean {
  return succeeds(() => accessSync(path, constants.X_OK) === undefined);
}

function succeeds(check: () => boolean): boolean {
  try {
    return check();
  } catch {
    return false;
  }
}

function searchPath(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(delimiter);
}
