import { describe } from "../topology/describe.ts";
import { type Bean, isBean, mapAt, type Slot } from "./java-bean.ts";
import { argumentsOf, buildObject, type JavaClass, type Member, OBJECT_KEYS, type Refs } from "./java-object.ts";
import type { YamlNode } from "./yaml/node.ts";
import { peekText, type Reader } from "./yaml/reader.ts";

/** Refs can multiply data, as YAML's aliases can. */
const MAX_VALUES = 1000;

const string: JavaClass<Slot> = {
  construct: {
    forms: [["text"]],
    apply(slot, { args, what }, reader) {
      const text = reader.text(args[0], `the argument of ${what}`);
      if (text) slot.node = { kind: "scalar", text: text.value, ...text };
    },
  },
};

const list: JavaClass<Slot> & { readonly construct: Member<Slot> } = {
  construct: {
    forms: [[], ["[items...]"]],
    apply(slot, { args, what, location }, reader) {
      slot.node = { kind: "list", items: reader.list(args[0], `the argument of ${what}`), location };
    },
  },
  methods: {
    add: {
      forms: [["item"]],
      apply(slot, { args }) {
        if (slot.node?.kind === "list") slot.node = { ...slot.node, items: [...slot.node.items, ...args] };
      },
    },
  },
};

const put: Member<Slot> = {
  forms: [["key", "value"]],
  apply(slot, { args: [keyNode, value], what }, reader) {
    const key = reader.text(keyNode, `the key given to ${what}`);
    if (!key || !value || slot.node?.kind !== "map") return;
    slot.node = { ...slot.node, entries: new Map(slot.node.entries).set(key.value, { value, location: key.location }) };
  },
};

const map: JavaClass<Slot> = {
  construct: {
    forms: [[], ["{key: value}"]],
    apply(slot, { args, what, location }, reader) {
      slot.node = { kind: "map", entries: reader.map(args[0], `the argument of ${what}`), location };
    },
  },
  methods: { put, setProperty: put },
};

/** The classes that only hold data, which is all that a ref can mean without Java. */
const CLASSES = new Map<string, JavaClass<Slot>>([
  ["java.lang.String", string],
  ["java.util.ArrayList", list],
  ["java.util.LinkedList", list],
  ["java.util.HashSet", list],
  ["org.apache.storm.tuple.Fields", { construct: list.construct }],
  ["java.util.HashMap", map],
  ["java.util.LinkedHashMap", map],
  ["java.util.Properties", map],
]);

/**
 * Reads the section `components`, in which each entry can refer to those before it. With `keepsForeign`, an unknown class
 * is no problem yet: whatever is given it can then say what takes its place.
 */
export async function readRefs(
  nodes: readonly YamlNode[],
  reader: Reader,
  { keepsForeign = false } = {},
): Promise<Refs> {
  const refs = new Map<string, YamlNode | undefined>();
  const isPlainData = nodes.every((node) => CLASSES.has(peekText(node, "className") ?? ""));
  const classes = new Map([
    ...CLASSES,
    ...(isPlainData ? [] : (await import("./connectors/classes.ts")).CONNECTOR_BEANS),
  ]);
  const alternative = '"shamal migrate" writes this topology without Java, and marks what must take its place.';
  for (const node of nodes) {
    const written = peekText(node, "id");
    const owner = written === undefined ? "a component" : `component ${describe(written)}`;
    const object = reader.record(node, owner, ["id", ...OBJECT_KEYS]);
    const id = reader.required(object.id, "id", node, owner);
    const className = reader.required(object.className, "className", node, owner);
    const slot: Slot = {};
    const scope = { owner, classes, alternative, refs, reader };
    if (className && keepsForeign && !classes.has(className.value)) {
      const foreign: Bean = {
        ...mapAt(node.location, {}),
        className: className.value,
        foreignArgs: argumentsOf(object, scope),
      };
      slot.node = foreign;
    } else if (className) buildObject(slot, className, object, scope);
    if (id && refs.has(id.value))
      reader.report(id, `two entries of "components" have the id ${describe(id.value)}. Rename one.`);
    const fits = !slot.node || expandedSize(slot.node) <= MAX_VALUES;
    if (!fits) reader.report(node, `refs expand ${owner} beyond the limit of ${MAX_VALUES} values.`);
    if (id) refs.set(id.value, fits ? slot.node : undefined);
  }
  return refs;
}

function expandedSize(node: YamlNode): number {
  if (node.kind === "scalar") return 1;
  const own = node.kind === "list" ? node.items : [...node.entries.values()].map(({ value }) => value);
  const children = (isBean(node) && node.foreignArgs) || own;
  return children.reduce((sum, child) => (sum > MAX_VALUES ? sum : sum + expandedSize(child)), 1);
}
