import { describe } from "../../topology/describe.ts";
import type { Location, Problem } from "../../topology/problem.ts";
import { nearest, suggest } from "../../topology/suggest.ts";
import { exactOf, isNull, type YamlEntry, type YamlNode } from "./node.ts";

export interface Placed<T> {
  readonly value: T;
  readonly location: Location;
}

/** A map's values by key. A key that is left empty counts as absent. */
export type YamlRecord<Key extends string> = { readonly [Name in Key]?: YamlNode };

type Maybe = YamlNode | undefined;

/**
 * Takes values of an expected shape out of YAML. A mismatch is noted and reads as absent, so reading goes on to find
 * every problem. `what` names the part in a message. An absent node is no mismatch.
 */
export class Reader {
  readonly problems: Problem[] = [];
  readonly warnings: Problem[] = [];

  report({ location }: { readonly location: Location }, message: string): undefined {
    this.problems.push({ message, location });
  }

  warn({ location }: { readonly location: Location }, message: string): void {
    this.warnings.push({ message, location });
  }

  mismatch(node: YamlNode, what: string, expected: string): undefined {
    return this.report(node, `${what} is ${isNull(node) ? "empty" : describe(exactOf(node))}. It must be ${expected}.`);
  }

  text(node: Maybe, what: string): Placed<string> | undefined {
    if (node?.kind === "scalar" && (node.text !== "" || node.value !== null)) {
      return { value: node.text, location: node.location };
    }
    return node && this.mismatch(node, what, "text");
  }

  texts(node: Maybe, what: string): Placed<Placed<string>[]> | undefined {
    if (node?.kind !== "list") return node && this.mismatch(node, what, "a list, such as [a, b]");
    const items = node.items.flatMap((item) => this.text(item, `an item of ${what}`) ?? []);
    return items.length === node.items.length ? { value: items, location: node.location } : undefined;
  }

  /** Quoted or not, as a placeholder often is. */
  integer(node: Maybe, what: string): Placed<number> | undefined {
    if (node?.kind === "scalar" && /^[-+]?\d+(\.0+)?$/.test(node.text)) {
      return { value: Number(node.text), location: node.location };
    }
    return node && this.mismatch(node, what, "a whole number");
  }

  flag(node: Maybe, what: string): boolean | undefined {
    if (node?.kind === "scalar" && /^(true|yes|on|false|no|off)$/i.test(node.text)) {
      return /^(true|yes|on)$/i.test(node.text);
    }
    return node && this.mismatch(node, what, "true or false");
  }

  list(node: Maybe, what: string): readonly YamlNode[] {
    if (node?.kind === "list") return node.items;
    if (node) this.mismatch(node, what, 'a list, with "- " before each item');
    return [];
  }

  map(node: Maybe, what: string): ReadonlyMap<string, YamlEntry> {
    if (node?.kind === "map") return node.entries;
    if (node) this.mismatch(node, what, 'a map of "key: value" pairs');
    return new Map();
  }

  /** A misspelt key is reported and then read as the key that was meant, so that it causes no further problems. */
  record<const Key extends string>(node: YamlNode, what: string, keys: readonly Key[]): YamlRecord<Key> {
    const entries = this.map(node, what);
    const record: { [Name in Key]?: YamlNode } = {};
    for (const [written, entry] of entries) {
      const key = keys.find((each) => each === written) ?? (nearest(written, keys) as Key | undefined);
      if (key !== written) this.report(entry, `${describe(written)} is no key of ${what}. ${suggest(written, keys)}`);
      if (key && (key === written || !entries.has(key)) && !isNull(entry.value)) record[key] = entry.value;
    }
    return record;
  }

  /** The text of a key that the map `owner` must have. */
  required(node: Maybe, key: string, owner: YamlNode, what: string): Placed<string> | undefined {
    if (!node && owner.kind === "map") this.report(owner, `${what} has no "${key}". Add it.`);
    return this.text(node, `"${key}" of ${what}`);
  }
}

/** Reads a key ahead of the rest of its map, so that messages about the rest can use it. */
export function peekText(node: YamlNode, key: string): string | undefined {
  const value = node.kind === "map" ? node.entries.get(key)?.value : undefined;
  return value?.kind === "scalar" && !isNull(value) ? value.text : undefined;
}
