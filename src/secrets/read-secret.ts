import { readFileSync, statSync } from "node:fs";
import process from "node:process";
import type { SecretSource } from "../topology/secret-reference.ts";

/** Within what Linux allows one environment variable. */
const MAX_BYTES = 64 * 1024;

/** A `fault` says what is wrong and what to do, and never shows the value. */
export type Reading = { readonly value: string } | { readonly fault: string };

export function readSecret(source: SecretSource): Reading {
  return "variable" in source ? readVariable(source.variable) : readFile(source.file);
}

function readVariable(name: string): Reading {
  const value = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
  if (value) return { value };
  const fix = "Set it for the shamal command, or on a cluster for the supervisor";
  return { fault: `that variable is ${value === undefined ? "not set" : "empty"}. ${fix}` };
}

function readFile(file: string): Reading {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return { fault: "that is not a regular file. Name a file that holds the secret" };
    if (stats.size > MAX_BYTES) return { fault: `that file is over ${MAX_BYTES / 1024} KiB. Pass its path instead` };
    // The decoder drops a BOM.
    const value = new TextDecoder().decode(readFileSync(file)).replace(/\r?\n$/, "");
    if (/[\0\ufffd]/.test(value)) return { fault: "that file is not UTF-8 text. Save it so, or pass its path instead" };
    return value === "" ? { fault: "that file is empty. Put the secret in it" } : { value };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return { fault: "there is no such file. Create it on each machine that runs the component" };
    return { fault: `that file cannot be read (${code}). Let the user that runs Shamal read it` };
  }
}
