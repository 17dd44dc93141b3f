import { randomBytes } from "node:crypto";
import type { Handlers } from "../../thrift/dispatch.ts";
import type { Peer, Session } from "../../thrift/server.ts";
import { type Access, isProof, proofOf } from "../../transport/access.ts";
import { isLoopback } from "./loopback.ts";
import { declared, type NIMBUS, PROOF_ROLE } from "./service.ts";

type Calls = typeof NIMBUS;
export type NimbusHandlers = Omit<Handlers<Calls>, "shamalChallenge" | "shamalProve">;

/**
 * Lets a peer make calls once it has proved the secret, over TLS if that is set up. Storm's clients can do neither,
 * so a peer on loopback, where an SSH tunnel ends, needs neither.
 */
export function gate(peer: Peer, { secret, tls }: Access, handlers: NimbusHandlers): Session<Calls> {
  const isLocal = isLoopback(peer.host);
  const lacksTls = tls !== undefined && !peer.usesTls && !isLocal;
  const challenge = randomBytes(32);
  let trusted = isLocal || (secret === undefined && !lacksTls);
  const refusal = (msg: string) =>
    declared(
      "AuthorizationException",
      lacksTls ? "it takes only TLS from other machines. Set shamal.tls.ca.file." : msg,
    );
  const guarded = Object.entries(handlers).map(([name, handler]) => [
    name,
    (args: never) => {
      if (trusted) return handler(args);
      throw refusal(
        "it needs the cluster's secret: set SHAMAL_SECRET or shamal.secret.file. Storm's own clients get in by an SSH tunnel.",
      );
    },
  ]);
  return {
    isTrusted: () => trusted,
    handlers: {
      ...(Object.fromEntries(guarded) as NimbusHandlers),
      shamalChallenge: () => challenge,
      shamalProve({ proof }) {
        trusted ||= !lacksTls && isProof(proof, proofOf(secret, PROOF_ROLE, challenge));
        if (!trusted) throw refusal("the secret is not that of this cluster.");
      },
    },
  };
}
