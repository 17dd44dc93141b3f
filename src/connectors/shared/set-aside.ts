import { describeError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { appendDeadLetter } from "../../multilang/dead-letter.ts";
import { mask } from "../../secrets/mask.ts";
import type { AnyTuple } from "../../topology/component.ts";
import { MissingField } from "./encode.ts";

/** Whether a tuple that a bolt could not deal with is now in the dead-letter file. A mistake in the options stops the run. */
export function setAside(tuple: AnyTuple, error: unknown, context: HostContext): boolean {
  if (!(error instanceof MissingField)) return appendDeadLetter(tuple, mask(describeError(error)), context);
  context.abort(error);
  return false;
}
