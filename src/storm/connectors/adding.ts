import { nameOf } from "../../topology/describe.ts";
import type { Draft } from "../draft.ts";
import { mapAt, partsOf } from "../java-bean.ts";
import type { Member } from "../java-object.ts";
import type { YamlNode } from "../yaml/node.ts";
import type { Reader } from "../yaml/reader.ts";

type Options = Readonly<Record<string, YamlNode | undefined>>;
/** Undefined leaves an option as it is, and null takes it away. */
type Changes = Readonly<Record<string, YamlNode | undefined | null>>;

/** A method of one argument, which adds to a built-in's options. */
export function adding(
  argument: string,
  changesOf: (node: YamlNode, owner: string, reader: Reader, soFar: Options) => Changes,
): Member<Draft> {
  return {
    forms: [[argument]],
    apply(draft, { args: [node] }, reader) {
      const parts = { ...partsOf(draft.builtin?.options) };
      const changes = changesOf(node as YamlNode, nameOf(draft), reader, parts);
      for (const [key, value] of Object.entries(changes)) if (value !== undefined) parts[key] = value ?? undefined;
      if (draft.builtin) draft.builtin = { ...draft.builtin, options: mapAt(draft.builtin.options.location, parts) };
    },
  };
}
