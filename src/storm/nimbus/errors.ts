import { ExplainedError } from "../../engine/errors.ts";
import { ApplicationError, ConnectionError, OversizedCallError } from "../../thrift/client.ts";
import { OversizedFrameError } from "../../thrift/frames.ts";
import { DeclaredException } from "../../thrift/service.ts";
import { ThriftError } from "../../thrift/wire.ts";

/** Nimbus could not be reached, or would not do what was asked. */
export class NimbusError extends ExplainedError {
  override name = "NimbusError";

  /** The name of Storm's exception, such as `NotAliveException`, if Nimbus answered with one. */
  get exception(): string | undefined {
    return this.cause instanceof DeclaredException ? this.cause.name : undefined;
  }
}

export interface FailedCall {
  /** As `host:port`. */
  readonly address: string;
  readonly method: string;
  readonly topology: string | undefined;
  /** Whether the peer has shown itself to be Nimbus, by answering an earlier call. */
  readonly answered: boolean;
}

const UNREACHABLE: Readonly<Record<string, string>> = {
  ECONNREFUSED: "nothing listens there",
  ENOTFOUND: "no host has that name",
  EAI_AGAIN: "its name could not be looked up",
  EHOSTUNREACH: "there is no route to it",
  ENETUNREACH: "there is no route to it",
};

/** Words a call's failure for the user. Any other error comes back as it is. */
export function explain(error: unknown, call: FailedCall): unknown {
  const message = wording(error, call);
  return message === undefined ? error : new NimbusError(message, { cause: error });
}

function wording(error: unknown, call: FailedCall): string | undefined {
  const { address, method, answered } = call;
  if (error instanceof DeclaredException) return refusal(error, call);
  if (error instanceof OversizedCallError) {
    return `this is too large for Nimbus: ${error.message}. Move data from the config into the jar, or raise nimbus.thrift.max_buffer_size, both on Nimbus and here.`;
  }
  if (error instanceof ApplicationError) {
    if (error.isUnknownMethod) {
      return `${address} does not answer as Nimbus does: it has no call ${method}. It may be another of Storm's daemons, or too old a Storm.`;
    }
    // Shamal's Nimbus gives its reason.
    if (!/^Internal error|gave no (reason|result)$/.test(error.message))
      return `Nimbus at ${address} refuses: ${error.message.replace(/(?<![.?])$/, ".")}`;
    return `Nimbus at ${address} failed: ${error.message}. ${likelyCause(method)}Its log has the reason.`;
  }
  if (!(error instanceof ConnectionError || error instanceof ThriftError)) return undefined;
  if (error instanceof ConnectionError && error.kind === "unreachable") {
    return `cannot reach Nimbus at ${address}: ${UNREACHABLE[error.message] ?? error.message}.`;
  }
  if (!answered) return `${address} does not answer as Nimbus does: ${stranger(error)}.`;
  if (error instanceof ThriftError) return `${method} with Nimbus at ${address} failed: ${error.message}.`;
  return `lost Nimbus at ${address} during ${method}, which may or may not have taken effect: ${error.message}.`;
}

function refusal({ name, value }: DeclaredException, { address, topology }: FailedCall): string {
  const { msg } = value as { msg: string };
  switch (name) {
    case "NotAliveException":
      return `no topology named "${topology}" is running at ${address}. "shamal list" shows those that are.`;
    case "AlreadyAliveException":
      return `a topology named "${topology}" is already running at ${address}. Kill it first, or use another name.`;
    case "InvalidTopologyException":
      return `Nimbus at ${address} finds "${topology}" invalid: ${msg}`;
    default:
      return `Nimbus at ${address} denies permission: ${msg}`;
  }
}

/** Thrift hides the text of an exception that a method does not declare, so these are the usual ones. */
function likelyCause(method: string): string {
  switch (method) {
    case "getLeader":
      return "The cluster may have no leader yet. ";
    case "activate":
    case "deactivate":
    case "rebalance":
      return "It does so while a topology is KILLED or REBALANCING. ";
    default:
      return "";
  }
}

/** What the peer's first bytes give away. */
function stranger(error: ConnectionError | ThriftError): string {
  const prefix = error instanceof OversizedFrameError ? error.prefix.toString("latin1") : "";
  if (prefix === "HTTP") return "it speaks HTTP, as Storm's UI does";
  if (prefix.startsWith("\x15\x03")) return "it speaks TLS. For a Shamal cluster, set shamal.tls.ca.file";
  if (error instanceof ThriftError) return `its answer is not framed Thrift (${error.message})`;
  return error.kind === "closed"
    ? "it hung up. So does a Nimbus that requires SASL, which Shamal does not speak"
    : error.message;
}
