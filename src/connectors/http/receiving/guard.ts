// Who may post.
import { Buffer } from "node:buffer";
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { bearerOf } from "../../../http/message.ts";
import type { SpoutOptions } from "./options.ts";
import { Refusal } from "./reply.ts";

const NEEDS_TOKEN = 'it needs its token, as "Authorization: Bearer TOKEN", as the password, or as ?token=TOKEN';

/** The check throws a `Refusal`. */
export function guardFor({ token, tls }: SpoutOptions): (request: IncomingMessage) => void {
  const expected = token === undefined ? undefined : digestOf(token);
  return (request) => {
    const { method, headers, socket } = request;
    if (tls && !("encrypted" in socket)) throw new Refusal(403, "it takes only HTTPS. Begin the address with https://");
    // A browser adds these to every post, even under a name that was made to point here, and a page cannot stop it.
    if (headers.origin !== undefined || headers["sec-fetch-site"] !== undefined)
      throw new Refusal(403, "a web page may not post here. Send from a program, with no Origin header");
    if (method !== "POST" && method !== "PUT") throw new Refusal(405, `it takes POST or PUT, and not ${method}`);
    if (expected && !timingSafeEqual(digestOf(tokenOf(request)), expected)) throw new Refusal(401, NEEDS_TOKEN);
  };
}

/** Some senders, such as Flume, can be given nothing but a URL. */
function tokenOf(request: IncomingMessage): string {
  const { headers, url = "" } = request;
  const basic = /^Basic +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  if (basic !== undefined) return String(Buffer.from(basic, "base64")).replace(/^[^:]*:/, "");
  // A token has no spaces, so a plus in it is a plus.
  const query = url.slice(url.indexOf("?") + 1).replaceAll("+", "%2B");
  return bearerOf(request) || (new URLSearchParams(query).get("token") ?? "");
}

function digestOf(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
