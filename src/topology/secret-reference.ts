// A secret is written as text, which every front end, JSON and Storm's config can carry unchanged.
import { sourceOf } from "../values/admit.ts";
import { type Entry, type Exact, ExactNumber, entriesOf, objectFromEntries } from "../values/value.ts";
import type { SpecPath } from "./blueprint.ts";
import { describe, foreignPart, nameOf } from "./describe.ts";
import type { ComponentSpec, TopologySpec } from "./spec.ts";

export const SECRET_REFERENCE = /^secret:(?:env:([A-Za-z_][A-Za-z0-9_]*)|file:(\/[^\0\r\n]+))$/;

/** The config key that holds the references among a built-in's options, by their dotted paths. */
export const SECRET_OPTIONS = "builtin.secrets";

/** Loose, so that a misspelt reference is refused and not used as a password. */
const MEANT_AS_REFERENCE = /^\s*secrets?:/i;

export type SecretSource = { readonly variable: string } | { readonly file: string };

export function parseReference(text: string): SecretSource | undefined {
  const [, variable, file] = SECRET_REFERENCE.exec(text) ?? [];
  if (variable !== undefined) return { variable };
  return file === undefined ? undefined : { file };
}

export function isMeantAsReference(text: unknown): boolean {
  return typeof text === "string" && MEANT_AS_REFERENCE.test(text);
}

/** A copy of a value with each text in it replaced. `at` is the way to the text, such as `.servers[2]`. */
export function mapTexts(value: Exact, replace: (text: string, at: string) => string, at = ""): Exact {
  if (typeof value === "string") return replace(value, at);
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof ExactNumber || value instanceof Uint8Array) return value;
  const exact = (sourceOf(value) ?? value) as object;
  if (Array.isArray(exact)) return exact.map((item, index) => mapTexts(item, replace, `${at}[${index}]`));
  return objectFromEntries(
    entriesOf(exact).map(([key, item]): Entry => [key, mapTexts(item, replace, `${at}.${key}`)]),
  );
}

/** How messages name a place that may hold a reference: `config "db" at .password of bolt "store"`. */
export function placeName(section: "config" | "env", key: string, at: string, owner?: string): string {
  const place =
    key === SECRET_OPTIONS ? `option ${describe(at.slice(1))}` : `${section} ${describe(key)}${at && ` at ${at}`}`;
  return `${place}${owner ? ` of ${owner}` : ""}`;
}

/** A text in a place where a reference may stand. */
export interface WrittenText {
  readonly text: string;
  readonly name: string;
  readonly path: SpecPath;
  readonly configKey: string | undefined;
}

/** Each text of config and env that `wanted` accepts. The spec need not be valid. */
export function textsIn(spec: TopologySpec, wanted: (text: string) => unknown): WrittenText[] {
  const found: WrittenText[] = [];
  const search = (section: "config" | "env", values: object, at: SpecPath, component?: ComponentSpec) => {
    for (const [key, value] of Object.entries(values)) {
      if (foreignPart(value)) continue;
      mapTexts(value, (text, within) => {
        if (!wanted(text)) return text;
        const name = placeName(section, key, within, component && nameOf(component));
        found.push({ text, name, path: [...at, section, key], configKey: section === "config" ? key : undefined });
        return text;
      });
    }
  };
  search("config", spec.config, []);
  for (const [index, component] of spec.components.entries()) {
    search("config", component.config, ["components", index], component);
    search("env", component.shell?.env ?? {}, ["components", index, "shell"], component);
  }
  return found;
}
