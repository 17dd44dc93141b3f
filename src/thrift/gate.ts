// The access rules of every daemon that takes Thrift calls.
import { randomBytes } from "node:crypto";
import { type Access, isProof, proofOf } from "../transport/access.ts";
import { isLoopback } from "./address.ts";
import type { Handlers } from "./dispatch.ts";
import type { Peer, Session } from "./server.ts";
import { DeclaredException, method, type Service } from "./service.ts";
import { required, struct } from "./struct.ts";
import { binary, string } from "./types.ts";

export const Authorization = struct("AuthorizationException", { msg: required(1, string) });

/** The calls by which a peer proves the secret. Apache Storm does not have them. */
export const GATE_CALLS = {
  shamalChallenge: method({ args: {}, returns: binary, throws: { 1: Authorization } }),
  shamalProve: method({ args: { proof: required(1, binary) }, throws: { 1: Authorization } }),
};

export type Gated<S extends Service> = Omit<Handlers<S>, keyof typeof GATE_CALLS>;

const NEEDS_TLS = "it takes only TLS from other machines. Set shamal.tls.ca.file.";

/**
 * A peer gets in once it has proved the secret, over TLS if that is set up. Storm's clients can do neither, so a peer
 * on loopback, where an SSH tunnel ends, needs neither.
 */
export function standingOf(peer: Omit<Peer, "dialled">, { secret, tls }: Access): "trusted" | "unproven" | "lacks-tls" {
  if (isLoopback(peer.host)) return "trusted";
  if (tls !== undefined && !peer.usesTls) return "lacks-tls";
  return secret === undefined ? "trusted" : "unproven";
}

/** Guards `handlers`. `role` is that of the peer's proof. */
export function gate<S extends Service & typeof GATE_CALLS>(
  peer: Peer,
  access: Access,
  role: string,
  handlers: Gated<S>,
): Session<S> {
  const challenge = randomBytes(32);
  let standing = standingOf(peer, access);
  const refusal = (msg: string) =>
    new DeclaredException(Authorization.name, { msg: standing === "lacks-tls" ? NEEDS_TLS : msg });
  const guarded = Object.entries<(args: never) => unknown>(handlers).map(([name, handler]) => [
    name,
    (args: never) => {
      if (standing === "trusted") return handler(args);
      throw refusal(
        "it needs the cluster's secret: set SHAMAL_SECRET or shamal.secret.file. Storm's own clients get in by an SSH tunnel.",
      );
    },
  ]);
  const own: Handlers<typeof GATE_CALLS> = {
    shamalChallenge: () => challenge,
    shamalProve({ proof }) {
      if (standing === "unproven" && isProof(proof, proofOf(access.secret, role, challenge))) standing = "trusted";
      if (standing !== "trusted") throw refusal("the secret is not that of this cluster.");
    },
  };
  return { isTrusted: () => standing === "trusted", handlers: { ...Object.fromEntries(guarded), ...own } };
}
