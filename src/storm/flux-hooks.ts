import type { Hooks } from "../topology/hooks.ts";
import { type FluxScope, readExport } from "./module-export.ts";
import type { YamlNode } from "./yaml/node.ts";
import type { Placed } from "./yaml/reader.ts";

const WHAT = 'an item of "hooks"';

/** The exports that the section `hooks` names. Validation checks their shape. */
export async function readHooks(nodes: readonly YamlNode[], scope: FluxScope): Promise<Placed<Hooks>[]> {
  const { reader } = scope;
  const found: Placed<Hooks>[] = [];
  for (const node of nodes) {
    const keys = node.kind === "scalar" ? { module: node } : reader.record(node, WHAT, ["module", "export"]);
    const exported = reader.required(keys.module, "module", node, WHAT) && (await readExport(keys, WHAT, scope));
    if (exported) found.push({ value: exported.value as Hooks, location: node.location });
  }
  return found;
}
