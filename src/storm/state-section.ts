// The key `state` of a bolt in YAML.
import { z } from "zod";
import { nameOf } from "../topology/describe.ts";
import { A_TTL, readStateOption, ttlMsOf } from "../topology/state-option.ts";
import type { Draft } from "./draft.ts";
import type { FluxScope } from "./module-export.ts";
import type { YamlNode } from "./yaml/node.ts";
import { readOptions } from "./yaml-options.ts";

const A_STORE = 'the name of a store, such as "lmdb", or a map with its "type" and its options';

const options = z.strictObject({
  store: z
    .union([z.string(), z.looseObject({ type: z.string() })], { error: A_STORE })
    .optional()
    .describe("Where it is kept. Default: the setting `shamal.state.store`."),
  ttl: z
    .string({ error: A_TTL })
    .refine((ttl) => ttlMsOf(ttl) !== undefined, { error: A_TTL })
    .optional()
    .describe("How long a key lives after its last change. Default: for ever."),
});
const flag = z.boolean({ error: 'true, or a map with "store" or "ttl"' });

export const schema = z.union([flag, options]).describe("Gives the program a dictionary that survives a crash.");

export function read(draft: Draft, node: YamlNode, { reader }: FluxScope): void {
  const subject = (path: string) => `"${path ? `state.${path}` : "state"}" of ${nameOf(draft)}`;
  const given = readOptions(node.kind === "map" ? options : flag, node, subject, reader)?.given;
  if (!given) return;
  if (draft.code && !draft.config.has("shamal.state")) {
    const fix = "Give it to a bolt with a command, or make this one with statefulBolt().";
    reader.report(node, `${nameOf(draft)} has "state", but its code takes none. ${fix}`);
    return;
  }
  for (const [key, value] of Object.entries(readStateOption(given).config)) {
    draft.config.set(key, value);
    draft.places.note(["config", key], node);
  }
}
