// Storm's DistributedRPC service.
import { Authorization, GATE_CALLS } from "../thrift/gate.ts";
import { method } from "../thrift/service.ts";
import { optional, required, struct } from "../thrift/struct.ts";
import { enumeration, string, type ValueOf } from "../thrift/types.ts";
import { DrpcError, type DrpcErrorType } from "./error.ts";

/** For `proofOf`. */
export const PROOF_ROLE = "client of drpc";

/** What a call takes beside its arguments, with room for a long name. */
export const ENVELOPE_BYTES = 4096;

const STORM_TYPES = { INTERNAL_ERROR: 0, SERVER_SHUTDOWN: 1, SERVER_TIMEOUT: 2, FAILED_REQUEST: 3 };

export const ExecutionException = struct("DRPCExecutionException", {
  msg: required(1, string),
  type: optional(2, enumeration("DRPCExceptionType", STORM_TYPES)),
  /** A type that Storm lacks. Its clients skip this field. */
  shamal_type: optional(100, string),
});
type ExecutionException = ValueOf<typeof ExecutionException>;

export const DRPC = {
  ...GATE_CALLS,
  execute: method({
    args: { functionName: optional(1, string), funcArgs: optional(2, string) },
    returns: string,
    throws: { 1: ExecutionException, 2: Authorization },
  }),
};

export function toException({ type, message: msg }: DrpcError): ExecutionException {
  if (Object.hasOwn(STORM_TYPES, type)) return { msg, type: type as keyof typeof STORM_TYPES };
  return { msg, type: "FAILED_REQUEST", shamal_type: type };
}

export function fromException({ msg, type = "INTERNAL_ERROR", shamal_type }: ExecutionException): DrpcError {
  return new DrpcError((shamal_type ?? type) as DrpcErrorType, msg);
}
