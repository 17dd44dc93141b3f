// The tuples that Trident's components exchange.
import type { StreamSpec } from "../../topology/spec.ts";
import { hashValue, scramble } from "../../values/hash.ts";
import type { Value } from "../../values/value.ts";
import type { Header } from "../operators/operator.ts";

/** Each spout's plan for a batch, if it has a part in it. */
export type Plans = readonly (readonly [spout: string, plan: Value])[];

export function planFor(spout: string | undefined, plans: Plans): Value | undefined {
  return plans.find(([name]) => name === spout)?.[1];
}

/** The coordinator's streams. Each tuple is the root of a tree. */
export const SIGNALS = {
  start: { id: "start", fields: ["batch", "plans"], direct: false },
  commit: { id: "commit", fields: ["batch"], direct: false },
  success: { id: "success", fields: ["txid", "plans"], direct: false },
} as const satisfies Record<string, StreamSpec>;

/** `chunks` is null until a sender's last chunk of a batch, where it says how many that task was sent. */
export const CHUNK_FIELDS = ["batch", "rows", "chunks"];

/** A batch's header in a list; or for a DRPC request, its return info. */
export type Tag = readonly [number, number, number, string, number, number, boolean] | string;

export function tagOf({ txid, attempt, floor, lineage, timeMs, previousMs, isLast }: Header): Tag {
  return [txid, attempt, floor, lineage, timeMs, previousMs, isLast];
}

export function headerOf(tag: Tag): Header {
  if (typeof tag === "string") return headerOf([scramble(hashValue(tag)) >>> 1, 0, 0, tag, 0, 0, false]);
  const [txid, attempt, floor, lineage, timeMs, previousMs, isLast] = tag;
  return { txid, attempt, floor, lineage, timeMs, previousMs, isLast };
}
