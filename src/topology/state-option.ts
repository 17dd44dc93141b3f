// The option `state` of a bolt, which stands for a few settings. It does without zod, which every run would then load.
import type { Value } from "../values/value.ts";
import type { Config } from "./component.ts";
import { describe, isPlainObject } from "./describe.ts";
import { A_DURATION, durationMs } from "./duration.ts";
import type { StoreSpec } from "./state-store.ts";
import { suggest } from "./suggest.ts";

export interface StateOptions<Store = StoreSpec> {
  /** Default: the setting `shamal.state.store`, which is `"lmdb"` unless it is set. */
  readonly store?: Store;
  /** How long a key lives after its last change, such as `"30m"`. Default: for ever. */
  readonly ttl?: string;
}

const STATE_KEYS = ["store", "ttl"] as const;
const KEYED_STATE: Config = { "shamal.state": true, "shamal.state.keyed": true };
export const A_TTL = `${A_DURATION}, and above 0`;

/** Undefined for what is no time to live. */
export function ttlMsOf(ttl: unknown): number | undefined {
  const ms = typeof ttl === "string" ? durationMs(ttl) : Number.NaN;
  return ms > 0 ? ms : undefined;
}

/** The settings that the option stands for, or its fault as the rest of a sentence about the bolt. */
export function readStateOption(given: unknown): { readonly config: Config; readonly fault?: string } {
  const refuse = (path: string, message: string) => ({ config: {}, fault: `has an option "${path}" that ${message}` });
  if (given === undefined || typeof given === "boolean") return { config: given ? KEYED_STATE : {} };
  if (!isPlainObject(given)) return refuse("state", `is ${describe(given)}. It must be true, or { store, ttl }.`);
  const { store, ttl, ...others } = given;
  const [stray] = Object.keys(others);
  if (stray !== undefined) return refuse(`state.${stray}`, `is unknown. ${suggest(stray, STATE_KEYS)}`);
  const ttlMs = ttlMsOf(ttl);
  if (ttl !== undefined && !ttlMs) return refuse("state.ttl", `is ${describe(ttl)}. It must be ${A_TTL}.`);
  const config: Record<string, Value> = { ...KEYED_STATE };
  if (store !== undefined) config["shamal.state.store"] = store as Value;
  if (ttlMs) config["shamal.state.ttl.ms"] = ttlMs;
  return { config };
}
