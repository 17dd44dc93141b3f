import type { CustomGrouping } from "../topology/component.ts";
import { describe } from "../topology/describe.ts";
import { type GroupingSpec, KEYED_GROUPINGS, KEYLESS_GROUPINGS } from "../topology/spec.ts";
import { suggest } from "../topology/suggest.ts";
import { buildObject, type JavaClass, OBJECT_KEYS } from "./java-object.ts";
import { type FluxScope, readExport } from "./module-export.ts";
import type { Places } from "./places.ts";
import type { YamlNode } from "./yaml/node.ts";
import type { Placed, Reader, YamlRecord } from "./yaml/reader.ts";

export const GROUPING_KEYS = [
  "type",
  "streamId",
  "args",
  "customClass",
  "fields",
  "partialKey",
  "module",
  "export",
] as const;
const TYPES = [...KEYLESS_GROUPINGS, ...KEYED_GROUPINGS, "custom"] as const;

export type GroupingKeys = YamlRecord<(typeof GROUPING_KEYS)[number]>;

/** A grouping as the file gives it. Two kinds need the rest of the topology to become a spec. */
export type WrittenGrouping =
  | Exclude<GroupingSpec, { type: "custom" }>
  | { readonly type: "custom"; readonly code: CustomGrouping }
  | { readonly type: "partial-key-on-first-field" };

interface GroupingScope extends FluxScope {
  /** For messages: `the grouping of the stream from "a" to "b"`. */
  readonly owner: string;
  readonly places: Places;
}

/** Undefined after a problem. */
export async function readGrouping(keys: GroupingKeys, scope: GroupingScope): Promise<WrittenGrouping | undefined> {
  const { owner, reader, places } = scope;
  const implied = keys.partialKey
    ? "partial-key"
    : keys.fields
      ? "fields"
      : keys.module || keys.customClass
        ? "custom"
        : "shuffle";
  const type = keys.type ? readType(keys.type, owner, reader) : implied;
  if (!type) return undefined;
  const [argument, second] = [keys.fields, keys.partialKey, keys.module, keys.customClass].filter((node) => node);
  if (second)
    return reader.report(second, `${owner} can have only one of "fields", "partialKey", "module" and "customClass".`);
  if (argument && type !== implied && !(type === "partial-key" && keys.fields)) {
    return reader.report(argument, `this belongs to a ${implied} grouping, but ${owner} has the type ${type}.`);
  }
  if (type === "fields" || type === "partial-key") {
    const fields = reader.texts(argument ?? keys.args, `the field list of ${owner}`);
    if (!fields && (argument ?? keys.args)) return undefined;
    return { type, fields: fields ? places.takeList(["grouping", "fields"], fields) : [] };
  }
  if (keys.args && !keys.type)
    return reader.report(keys.args, `${owner} has "args" but no "type". Add "type: FIELDS".`);
  if (keys.args) reader.warn(keys.args, `"args" is ignored in ${owner}, whose type is ${type}.`);
  if (type !== "custom") return { type };
  if (keys.customClass) return readCustomClass(keys.customClass, scope);
  if (keys.type && !keys.module)
    return reader.report(keys.type, `${owner} is custom, so it needs "module" or "customClass".`);
  const exported = await readExport(keys, owner, scope);
  return exported && { type, code: exported.value as CustomGrouping };
}

/** `LOCAL_OR_SHUFFLE`, `local-or-shuffle` and `localOrShuffle` are one. */
function readType(node: YamlNode, owner: string, reader: Reader): (typeof TYPES)[number] | undefined {
  const written = reader.text(node, `the type of ${owner}`)?.value;
  if (written === undefined) return undefined;
  const letters = (name: string) => name.toLowerCase().replace(/[-_ ]/g, "");
  const type = TYPES.find((each) => letters(each) === letters(written));
  return type ?? reader.report(node, `${describe(written)} is no type of grouping. ${suggest(written, TYPES)}`);
}

interface Slot {
  /** Null for a constructor without fields, which keys by the first. */
  fields?: Placed<Placed<string>[]> | null | undefined;
}

const partialKey: JavaClass<Slot> = {
  construct: {
    forms: [[], ["{ref: fields}"]],
    apply(slot, { args: [fields], what }, reader) {
      slot.fields = fields ? reader.texts(fields, `the field list in ${what}`) : null;
    },
  },
};

const CLASSES = new Map([["org.apache.storm.grouping.PartialKeyGrouping", partialKey]]);

function readCustomClass(node: YamlNode, { owner, reader, refs, places }: GroupingScope): WrittenGrouping | undefined {
  const what = `"customClass" of ${owner}`;
  const object = reader.record(node, what, OBJECT_KEYS);
  const className = reader.required(object.className, "className", node, what);
  const slot: Slot = {};
  const alternative = 'Write it in TypeScript, and name the file with "module:".';
  if (className) buildObject(slot, className, object, { owner, classes: CLASSES, alternative, refs, reader });
  if (slot.fields === null) return { type: "partial-key-on-first-field" };
  return slot.fields && { type: "partial-key", fields: places.takeList(["grouping", "fields"], slot.fields) };
}
