import { createHmac, timingSafeEqual } from "node:crypto";
import process from "node:process";

/** Who may use a port, and how it is protected. */
export interface Access {
  /** Without one, anybody who reaches the port is let in. */
  readonly secret?: string | undefined;
  /** Paths of PEM files. A peer's certificate must come from `ca`, and name the host that was dialled. */
  readonly tls?: { readonly cert: string; readonly key: string; readonly ca?: string | undefined } | undefined;
}

export function secretInEnvironment(): string | undefined {
  return process.env.SHAMAL_SECRET?.trim() || undefined;
}

/** Shows that one knows the secret, without sending it. `role` keeps a proof from being played back to its maker. */
export function proofOf(secret: string | undefined, role: string, challenge: Uint8Array): Uint8Array {
  return createHmac("sha256", secret ?? "")
    .update(`${role}\0`)
    .update(challenge)
    .digest();
}

export function isProof(given: Uint8Array, expected: Uint8Array): boolean {
  return given.length === expected.length && timingSafeEqual(given, expected);
}
