import { ExplainedError } from "../engine/errors.ts";
import { describe } from "../topology/describe.ts";

/** Why a call failed. The first four are Storm's. */
export type DrpcErrorType =
  | "INTERNAL_ERROR"
  | "SERVER_SHUTDOWN"
  | "SERVER_TIMEOUT"
  | "FAILED_REQUEST"
  | "UNKNOWN_FUNCTION"
  | "QUEUE_FULL"
  | "TOO_LARGE"
  | "NOT_AUTHORIZED"
  | "UNREACHABLE";

/** A call that brought no result. */
export class DrpcError extends ExplainedError {
  override name = "DrpcError";
  readonly type: DrpcErrorType;

  constructor(type: DrpcErrorType, message: string) {
    super(message);
    this.type = type;
  }
}

/** Plain JavaScript may pass anything. */
export function checkCall(name: unknown, args: unknown): void {
  if (typeof name !== "string") throw new TypeError(`the name of a DRPC function is text, not ${describe(name)}.`);
  if (typeof args === "string") return;
  throw new TypeError(`the arguments of a DRPC call are text, not ${describe(args)}. Use JSON.stringify.`);
}
