import type { Location } from "../../topology/problem.ts";
import { type Exact, objectFromEntries } from "../../values/value.ts";

/** A part of a YAML file that knows where it was written. Aliases and merge keys are already resolved. */
export type YamlNode = YamlScalar | YamlList | YamlMap;

export interface YamlScalar {
  readonly kind: "scalar";
  /** As written, for the places that take text: a field named `on` is not a boolean, nor an argument `010` eight. */
  readonly text: string;
  readonly value: Exact;
  readonly location: Location;
}

export interface YamlList {
  readonly kind: "list";
  readonly items: readonly YamlNode[];
  readonly location: Location;
}

export interface YamlMap {
  readonly kind: "map";
  readonly entries: ReadonlyMap<string, YamlEntry>;
  readonly location: Location;
}

export interface YamlEntry {
  readonly value: YamlNode;
  /** Of the key. */
  readonly location: Location;
}

export function exactOf(node: YamlNode): Exact {
  if (node.kind === "scalar") return node.value;
  if (node.kind === "list") return node.items.map(exactOf);
  return objectFromEntries([...node.entries].map(([key, { value }]) => [key, exactOf(value)]));
}

export function isNull(node: YamlNode): boolean {
  return node.kind === "scalar" && node.value === null;
}
