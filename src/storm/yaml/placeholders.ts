// In options, `${key}` is filled after parsing, so that no value can change the structure of the file.
import { isScalar, parseDocument, visit } from "yaml";
import { quoteWord } from "../../multilang/diagnosis.ts";
import type { ConfigSpec } from "../../topology/spec.ts";
import { nearest } from "../../topology/suggest.ts";
import { encodeJson } from "../../values/json-encode.ts";
import type { Exact } from "../../values/value.ts";
import type { YamlNode, YamlScalar } from "./node.ts";
import type { Reader } from "./reader.ts";

export const PLACEHOLDER = /\$\{([^${}\n]+)\}/g;
/** The second form, in private-use characters, is what `shield` writes. */
const UNFILLED = /(?:\$\{|\uE000\uE001)([^${}\n\uE002]+)[}\uE002]/g;

/** A placeholder as plain text of the same length, which parses within `{ ... }` too. */
export function shield(placeholder: string): string {
  return `\uE000\uE001${placeholder.slice(2, -1).replaceAll("[", "\uE003").replaceAll("]", "\uE004")}\uE002`;
}

export function unshield(text: string): string {
  return text.replace(UNFILLED, (_placeholder, name: string) => `\${${bracketed(name)}}`);
}

const bracketed = (name: string) => name.replaceAll("\uE003", "[").replaceAll("\uE004", "]");

/** Where the values of these keys of spouts and bolts, and the section `trident`, lie in `text`, as pairs of offsets. */
export function rangesOf(keys: readonly string[], text: string): (readonly [start: number, end: number])[] {
  const shielded = text.replace(PLACEHOLDER, shield);
  if (shielded === text || ![...keys, "trident"].some((key) => text.includes(key))) return [];
  const ranges: [number, number][] = [];
  // The path to a component's key: document, map, pair, list, map.
  visit(parseDocument(shielded, { version: "1.1", uniqueKeys: false }), {
    Pair(_index, { key, value }, path) {
      if (!isScalar(key)) return visit.SKIP;
      const range = (value as { range?: readonly [number, number, number] } | null)?.range;
      if (range && path.length === 2 && key.value === "trident") ranges.push([range[0], range[1]]);
      if (path.length < 5) return key.value === "spouts" || key.value === "bolts" ? undefined : visit.SKIP;
      if (range && keys.includes(String(key.value))) ranges.push([range[0], range[1]]);
      return visit.SKIP;
    },
  });
  return ranges;
}

/** Fills placeholders from config. */
export class Filler {
  /** The values that were used. */
  readonly used = new Map<string, Exact>();
  readonly #config: ConfigSpec;
  readonly #reader: Reader;

  constructor(config: ConfigSpec, reader: Reader) {
    this.#config = config;
    this.#reader = reader;
  }

  /** Undefined, and reported, if a placeholder has no value. */
  fill(node: YamlNode): YamlNode | undefined {
    const problemsBefore = this.#reader.problems.length;
    const filled = this.#fill(node);
    return this.#reader.problems.length === problemsBefore ? filled : undefined;
  }

  #fill(node: YamlNode): YamlNode {
    if (node.kind === "scalar") return this.#fillScalar(node);
    if (node.kind === "list") return { ...node, items: node.items.map((item) => this.#fill(item)) };
    const entries = [...node.entries].map(
      ([key, entry]) => [key, { ...entry, value: this.#fill(entry.value) }] as const,
    );
    return { ...node, entries: new Map(entries) };
  }

  /** A placeholder that is the whole scalar keeps the type of its value. */
  #fillScalar(node: YamlScalar): YamlScalar {
    let whole: Exact | undefined;
    const text = node.text.replace(UNFILLED, (placeholder, name: string) => {
      const value = this.#lookUp(bracketed(name), node);
      if (placeholder === node.text) whole = value;
      return typeof value === "string" ? value : encodeJson(value);
    });
    return text === node.text ? node : { ...node, text, value: whole ?? text };
  }

  #lookUp(name: string, node: YamlNode): Exact {
    const value = Object.hasOwn(this.#config, name) ? this.#config[name] : undefined;
    if (value !== undefined && value !== null) {
      this.used.set(name, value);
      return value;
    }
    const likely = nearest(name, Object.keys(this.#config));
    const fix = name.startsWith("ENV-")
      ? "Set that variable, and pass --env-filter."
      : `Pass -c ${quoteWord(`${name}=VALUE`)}, or give it a default under "config:".`;
    this.#reader.report(
      node,
      `\${${name}} has no value. ${fix}${likely && likely !== name ? ` There is one for "${likely}".` : ""}`,
    );
    return "";
  }
}
