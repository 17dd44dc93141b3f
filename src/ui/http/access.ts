import { Buffer } from "node:buffer";
import { isProof, proofOf } from "../../transport/access.ts";

/** What a token opens. That for `logs` is sent to ports where something else may listen, so it opens only logviewers. */
export type Reach = "ui" | "logs";

/** What a browser or an HTTP client shows. The secret itself, which lets its holder run code, never travels. */
export function tokenOf(secret: string, reach: Reach = "ui"): string {
  return Buffer.from(proofOf(secret, `http client of the ${reach}`, new Uint8Array())).toString("hex");
}

export function isToken(shown: string, secret: string | undefined, reach: Reach = "ui"): boolean {
  const isFor = (each: Reach) =>
    secret !== undefined && isProof(Buffer.from(shown), Buffer.from(tokenOf(secret, each)));
  return isFor("ui") || isFor(reach);
}
