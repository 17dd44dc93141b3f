import { plural } from "../engine/errors.ts";
import type { HostContext } from "../engine/hosting.ts";
import { describeTuple } from "../engine/observer.ts";
import type { EngineTuple } from "../engine/tuple.ts";
import { preview } from "../values/json-encode.ts";
import type { ShellBoltOutput } from "./bolt-feed.ts";
import { type ChildEnd, childError, type Detail } from "./child-error.ts";
import { setAsideIfPoison } from "./dead-letter.ts";
import type { Suspects } from "./suspects.ts";

/** What a bolt's child was busy with when it ended. */
export interface InHand {
  /** Sent and not settled, or failed with its last breath. */
  readonly tuples: readonly EngineTuple[];
  /** The one that it was most likely working on. */
  readonly current: EngineTuple | undefined;
  /** Whether nothing but `current` can have caused the end. */
  readonly alone: boolean;
  /** Whether it may have finished `current` and more, and ended with the news unsent. */
  readonly unsure?: boolean;
}

/** Settles a dead child's tuples, sets a poison one aside, and has the task restarted. */
export function handleBoltCrash(
  end: ChildEnd,
  inHand: InHand,
  suspects: Suspects,
  context: HostContext,
  out: ShellBoltOutput,
): void {
  const { tuples, current } = inHand;
  const culprit = inHand.alone ? current : undefined;
  suspects.implicate(tuples, culprit, context.clock.now());
  const more = plural(tuples.length - 1, "more tuple");
  const others =
    tuples.length <= 1 ? "" : inHand.unsure ? `, or one of ${more} whose acks it had not sent` : `, and ${more}`;
  const details: Detail[] = [
    ["in hand", current && describeTuple(current) + others],
    ["note", current && /[[,:]-?(NaN|Infinity)\b/.test(preview(current.values)) ? NOT_A_NUMBER : undefined],
  ];
  let cured = false;
  if (culprit && !culprit.settled) {
    details.push(["poison", setAsideIfPoison(culprit, childError(end).message, suspects, context, out)]);
    cured = culprit.settled;
  }
  for (const tuple of tuples) out.settle(tuple, "faulted");
  context.crash(childError(end, details), cured);
}

const NOT_A_NUMBER = "this tuple holds NaN or Infinity, which most clients' JSON parsers refuse";
