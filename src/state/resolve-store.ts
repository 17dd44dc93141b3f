import { describe } from "../topology/describe.ts";
import type { StoreSpec } from "../topology/state-store.ts";
import { suggest } from "../topology/suggest.ts";
import type { StoreKind, StoreKinds } from "./store-kind.ts";

/** Each fault is a whole sentence. */
export type ResolvedStore = { readonly kind: StoreKind; readonly options: unknown } | { readonly faults: string[] };

/** Loads the kind of store that `spec` names, and checks the options. It connects to nothing. */
export async function resolveStore(spec: StoreSpec, kinds: StoreKinds): Promise<ResolvedStore> {
  const { type, ...given } = typeof spec === "string" ? { type: spec } : spec;
  const kind = Object.hasOwn(kinds, type) ? await kinds[type]?.() : undefined;
  if (!kind) return { faults: [`there is no store ${describe(type)}. ${suggest(String(type), Object.keys(kinds))}`] };
  if (!kind.options) {
    const faults = Object.keys(given).map((key) => `the store "${type}" takes no options, and was given "${key}".`);
    return faults.length > 0 ? { faults } : { kind, options: {} };
  }
  const { checkOptions, faultText } = await import("../topology/options.ts");
  const checked = checkOptions(kind.options, given);
  if ("options" in checked) return { kind, options: checked.options };
  return { faults: checked.faults.map((fault) => `the store "${type}" ${faultText(fault)}`) };
}
