import { Buffer } from "node:buffer";
import { isProof, proofOf } from "../../transport/access.ts";

/** What a browser or an HTTP client shows. The secret itself, which lets its holder run code, never travels. */
export function tokenOf(secret: string): string {
  return Buffer.from(proofOf(secret, "http client of the ui", new Uint8Array())).toString("hex");
}

export function isToken(shown: string, secret: string | undefined): boolean {
  return secret !== undefined && isProof(Buffer.from(shown), Buffer.from(tokenOf(secret)));
}
