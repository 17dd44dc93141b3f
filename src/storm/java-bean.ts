// Java objects that only carry settings, kept as maps that remember their class.
import type { Location } from "../topology/problem.ts";
import type { JavaCall, Member } from "./java-object.ts";
import type { YamlMap, YamlNode, YamlScalar } from "./yaml/node.ts";

/** An entry of `components` while it is being built. */
export interface Slot {
  node?: YamlNode | undefined;
}

export interface Bean extends YamlMap {
  readonly className: string;
  /** Set for a class that has no equivalent here: how it was constructed, for whoever must replace it. */
  readonly foreignArgs?: readonly YamlNode[];
}

type Parts = Readonly<Record<string, YamlNode | undefined>>;

export function isBean(node: YamlNode | undefined): node is Bean {
  return node !== undefined && "className" in node;
}

export function scalarAt(location: Location, value: string | number | boolean): YamlScalar {
  return { kind: "scalar", text: String(value), value, location };
}

/** A map of those parts that are there. */
export function mapAt(location: Location, parts: Parts): YamlMap {
  const entries = Object.entries(parts).flatMap(([key, value]) =>
    value ? [[key, { value, location: value.location }] as const] : [],
  );
  return { kind: "map", entries: new Map(entries), location };
}

export function partsOf(node: YamlNode | undefined): Parts {
  return Object.fromEntries(node?.kind === "map" ? [...node.entries].map(([key, { value }]) => [key, value]) : []);
}

export function withParts<Map extends YamlMap>(map: Map, parts: Parts): Map {
  return { ...map, entries: new Map([...map.entries, ...mapAt(map.location, parts).entries]) };
}

/** Makes a bean that has each argument under its name in the form, and `more`. */
export function beanOf(
  className: string,
  forms: Member<Slot>["forms"],
  more?: (call: JavaCall) => Parts,
): Member<Slot> {
  return {
    forms,
    apply(slot, call) {
      const names = forms.find(({ length }) => length === call.args.length) ?? [];
      const parts = Object.fromEntries(names.map((name, index) => [name, call.args[index]]));
      const bean: Bean = { ...mapAt(call.location, { ...parts, ...more?.(call) }), className };
      slot.node = bean;
    },
  };
}

/** Methods such as `setGroupId`, each of which keeps its argument under a name such as `groupId`. */
export function settersOf(...names: string[]): Record<string, Member<Slot>> {
  const setter = (name: string): Member<Slot> => ({
    forms: [[name]],
    apply(slot, { args: [value] }) {
      if (isBean(slot.node)) slot.node = withParts(slot.node, { [name]: value });
    },
  });
  return Object.fromEntries(names.map((name) => [`set${name[0]?.toUpperCase()}${name.slice(1)}`, setter(name)]));
}
