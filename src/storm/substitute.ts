import process from "node:process";
import { InvalidTopologyError, type Location, type Problem } from "../topology/problem.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { nearest } from "../topology/suggest.ts";
import type { Source } from "./yaml/parse.ts";
import { PLACEHOLDER, rangesOf, shield } from "./yaml/placeholders.ts";
import { SECTIONS } from "./yaml-sections.ts";

export interface Filters {
  /** From the file given to `--filter`. */
  readonly properties: ReadonlyMap<string, string> | undefined;
  readonly useEnv: boolean;
  readonly keepsPlaceholders?: boolean;
  /** From `-c`. It reaches only the keys that Flux does not have, and is filled in after parsing. */
  readonly config?: ConfigSpec | undefined;
}

const COMMENT_OR_QUOTED = /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(?<=^|\s)#.*/gm;
const INDEXED = /^(.+)\[(\d+)\]$/;
const LIST_ITEM = /"((?:[^"\\]|\\.)*)"|[^,\s][^,]*/g;
const MAX_LENGTH = 2 ** 21;

/** Flux's `${}` substitution, which is textual and comes before parsing. Places still refer to the text as written. */
export function substitute(written: string, file: string, filters: Filters, warnings: Problem[]): Source {
  const lineStarts = [0, ...Array.from(written.matchAll(/\n/g), ({ index }) => index + 1)];
  const locateWritten = (offset: number): Location => {
    const line = countUpTo(lineStarts, offset);
    return { file, line, column: offset - (lineStarts[line - 1] ?? 0) + 1 };
  };
  // Blanked, since a comment's placeholder needs no value, and a value of several lines would leak out of it.
  const uncommented = written.replace(COMMENT_OR_QUOTED, (part) => (part[0] === "#" ? " ".repeat(part.length) : part));
  const unquoted = written.replace(COMMENT_OR_QUOTED, (part) => " ".repeat(part.length));
  const starts: number[] = [];
  const replacements: { writtenStart: number; writtenEnd: number; end: number }[] = [];
  const filledLater = rangesOf(["options", ...Object.keys(SECTIONS)], written);
  let growth = 0;
  const text = written.replace(PLACEHOLDER, (placeholder, name: string, offset: number) => {
    const value = lookUp(name, filters);
    if (uncommented[offset] === " " && (value === undefined || value.includes("\n"))) return placeholder;
    const isForConfig = value === undefined || Object.hasOwn(filters.config ?? {}, name);
    if (isForConfig && filledLater.some(([start, end]) => start <= offset && offset < end)) return shield(placeholder);
    if (value === undefined && filters.keepsPlaceholders) return shield(placeholder);
    if (value === undefined) {
      const message = `${placeholder} has no value, and stays as written. ${hintFor(name, filters)}`;
      warnings.push({ message, location: locateWritten(offset) });
      return placeholder;
    }
    const isCut = /\s#/.test((written[offset - 1] ?? "") + value) && !value.includes("\n") && !/^["'[{]/.test(value);
    if (isCut && unquoted[offset] === "$") {
      const message = `the value of ${placeholder} has a "#", which begins a comment here. Put quotes round the placeholder.`;
      warnings.push({ message, location: locateWritten(offset) });
    }
    starts.push(offset + growth);
    replacements.push({
      writtenStart: offset,
      writtenEnd: offset + placeholder.length,
      end: offset + growth + value.length,
    });
    growth += value.length - placeholder.length;
    if (written.length + growth <= MAX_LENGTH) return value;
    const message = "substitution grows this file beyond the limit of 2 MiB.";
    throw new InvalidTopologyError([{ message, location: locateWritten(offset) }]);
  });
  const locate = (offset: number) => {
    const last = replacements[countUpTo(starts, offset) - 1];
    if (!last) return locateWritten(offset);
    return locateWritten(offset < last.end ? last.writtenStart : last.writtenEnd + offset - last.end);
  };
  const filled = (from: number, to: number) =>
    replacements
      .filter(({ end }, index) => from <= end && (starts[index] as number) <= to)
      .map(({ writtenStart, writtenEnd }) => written.slice(writtenStart, writtenEnd));
  return { text, locate, filled };
}

function lookUp(name: string, { properties, useEnv }: Filters): string | undefined {
  const variable = name.slice("ENV-".length);
  if (useEnv && name.startsWith("ENV-") && Object.hasOwn(process.env, variable)) return process.env[variable];
  const [, key, index] = INDEXED.exec(name) ?? [];
  if (key === undefined || properties?.has(name)) return properties?.get(name);
  const list = /^\[(.*)\]$/s.exec(properties?.get(key)?.trim() ?? "")?.[1] ?? "";
  const item = [...list.matchAll(LIST_ITEM)][Number(index)];
  return item?.[1] ?? item?.[0].trim();
}

function hintFor(name: string, { properties, useEnv }: Filters): string {
  if (name.startsWith("ENV-")) return useEnv ? "That variable is not set." : "Pass --env-filter to read the variable.";
  if (!properties) return "Pass --filter FILE to give it one.";
  const key = INDEXED.exec(name)?.[1] ?? name;
  if (properties.has(key)) return `The property "${key}" is no list with that item; the first is [0].`;
  const likely = nearest(key, properties.keys());
  return likely === undefined ? "The filter file lacks it." : `Did you mean "${likely}"?`;
}

/** How many of the ascending numbers are at most `limit`. */
function countUpTo(ascending: readonly number[], limit: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
