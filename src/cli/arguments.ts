import { accessSync, constants, mkdirSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { InvalidArgumentError } from "commander";
import { MAX_SECS } from "../topology/setting-kinds.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { parseJsonExactly } from "../values/json-parse.ts";
import { type Exact, TooDeepError } from "../values/value.ts";

/** Adds one `-c key=value` to those before it. */
export function parseConfigEntry(text: string, earlier: ConfigSpec = {}): ConfigSpec {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError("Write it as key=value, such as topology.debug=true.");
  return { ...earlier, [key]: jsonOrText(value) };
}

function jsonOrText(text: string): Exact {
  try {
    // The exact parser is lenient, and would turn `007` into 7; the native one decides what is JSON.
    JSON.parse(text);
    return parseJsonExactly(text);
  } catch (error) {
    if (error instanceof TooDeepError) throw new InvalidArgumentError("The value is nested too deeply.");
    return text;
  }
}

export function parseSeconds(text: string): number {
  const seconds = /^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : 0;
  if (seconds > 0 && seconds <= MAX_SECS) return seconds;
  throw new InvalidArgumentError(`It must be a number of seconds above 0 and at most ${MAX_SECS}, such as 30 or 0.5.`);
}

/** Java's largest number is a common way to say "for ever". */
export function parseMilliseconds(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number of milliseconds, such as 60000.");
}

export function parseFolder(path: string): string {
  let isFolder: boolean;
  try {
    isFolder = statSync(path).isDirectory();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InvalidArgumentError(code === "ENOENT" ? "There is no such folder." : `It cannot be read (${code}).`);
  }
  if (!isFolder) throw new InvalidArgumentError("It is a file, and must be a folder.");
  return resolve(path);
}

/** Makes the folder if need be, so that a path that cannot be written is refused before anything runs. */
export function parseOutputFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true });
    accessSync(path, constants.W_OK);
  } catch (error) {
    throw new InvalidArgumentError(
      `It must be a folder that can be written (${(error as NodeJS.ErrnoException).code}).`,
    );
  }
  return path;
}

export function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

export function parseNames(text: string): string[] {
  return text.split(",").map((name) => name.trim());
}
