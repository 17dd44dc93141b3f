// A linear topology's spout takes each request through steps, each a tuple tree that starts when the last is acked.
// So the engine's acker tells when a stage has had all its tuples, whatever language the stages before it are in.
import type { EngineTuple } from "../../engine/tuple.ts";
import type { AnyTuple } from "../../topology/component.ts";
import type { DrpcExchange } from "../../topology/drpc-exchange.ts";

export const SPOUT_ID = "requests";
export const REPLY_ID = "reply";

/** The spout's streams beside `default`. Each has the one field `request`. */
export const BEGIN = "begin";
export const ABANDON = "abandon";
export const finishOf = (componentId: string) => `finish-${componentId}`;

export function isSignal({ component, stream }: AnyTuple): boolean {
  return component === SPOUT_ID && stream !== "default";
}

/** Nothing waits for a tuple without anchors, so an answer could leave it out. Its request is failed instead. */
export function refuseUnanchored(tuple: AnyTuple, exchange: DrpcExchange): boolean {
  if ((tuple as EngineTuple).root !== undefined) return false;
  const reason = `"${tuple.component}", or a bolt before it, emitted without an anchor. Anchor each emit to its input`;
  exchange.fail(tuple.values[0] as string, reason);
  return true;
}
