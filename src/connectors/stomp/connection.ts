import { z } from "zod";
import { StartError } from "../../engine/errors.ts";
import { type Caller, connectTimeoutOption, type Link } from "../shared/link.ts";
import { loadPeer } from "../shared/peer.ts";
import { readUrl, urlOption } from "../shared/server-url.ts";
import { heartbeatOption } from "../shared/session.ts";
import { openSessions } from "../shared/session-link.ts";
import { tlsOption, tlsSettings } from "../shared/tls.ts";
import { StompClient } from "./client.ts";

const FORM = { scheme: "stomp", port: 61613, securePort: 61614, path: /^[^/]*$/, example: "stomp://localhost:61613" };

export const connectionOptions = z.strictObject({
  url: urlOption(FORM)
    .default("stomp://127.0.0.1:61613")
    .describe("`stomp://HOST:PORT`, or `stomps://` for TLS. A path names a virtual host."),
  username: z.string().optional().describe("Unset: the one in the URL, if any."),
  password: z.string().optional().describe("Best given as a [secret](secrets.md)."),
  tls: tlsOption,
  heartbeat: heartbeatOption,
  connectTimeout: connectTimeoutOption,
});

/** `prepare` is called for each new connection. */
export async function openStomp(
  options: z.output<typeof connectionOptions> & { readonly clientId?: string | undefined },
  caller: Caller,
  prepare?: (client: StompClient) => Promise<void>,
): Promise<Link<StompClient>> {
  const library = await loadPeer("@stomp/stompjs", () => import("@stomp/stompjs"));
  const { host, port, path, isSecure, ...inUrl } = readUrl(options.url, FORM);
  const given = {
    host: path || host,
    login: options.username ?? inUrl.username,
    passcode: options.password ?? inUrl.password,
    "client-id": options.clientId ?? "",
  };
  // The first frame has no escapes.
  if (Object.values(given).some((text) => /[\r\n\0]/.test(text)))
    throw new StartError('STOMP cannot carry a line break in "url", "username", "password" or "clientId". Remove it');
  const headers = Object.fromEntries(Object.entries(given).filter(([, text]) => text !== ""));
  const tls = tlsSettings(options.tls || isSecure);
  const endpoint = { what: "the STOMP broker", host, port, tls, connectTimeoutMs: options.connectTimeout };
  return openSessions(endpoint, caller, async (session) => {
    const client = new StompClient(library, endpoint, session);
    await client.logIn(headers, options.heartbeat);
    await prepare?.(client);
    return client;
  });
}
