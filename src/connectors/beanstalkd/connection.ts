import { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import type { JackdClient } from "jackd";
import { z } from "zod";
import { type Caller, connectTimeoutOption, type Link } from "../shared/link.ts";
import { loadPeer } from "../shared/peer.ts";
import { readUrl, urlOption } from "../shared/server-url.ts";
import { heartbeatOption, type InSession } from "../shared/session.ts";
import { openSessions } from "../shared/session-link.ts";
import { tlsOption, tlsSettings } from "../shared/tls.ts";

const LINE_END = "\r\n";
const FORM = {
  scheme: "beanstalk",
  port: 11300,
  securePort: 11300,
  path: /^$/,
  example: "beanstalk://localhost:11300",
};

export const connectionOptions = z.strictObject({
  url: urlOption(FORM)
    .default("beanstalk://127.0.0.1:11300")
    .describe("`beanstalk://HOST:PORT`, or `beanstalks://` for a proxy that speaks TLS."),
  tls: tlsOption,
  heartbeat: heartbeatOption,
  connectTimeout: connectTimeoutOption,
});

export interface Beanstalk extends InSession {
  /** Commands may be sent without waiting for the replies to others. */
  readonly client: JackdClient;
}

export async function openBeanstalkd(
  options: z.output<typeof connectionOptions>,
  tubes: readonly string[],
  caller: Caller,
): Promise<Link<Beanstalk>> {
  // It is `module.exports`, which its types do not say.
  const Client = (await loadPeer("jackd", () => import("jackd"))).default as unknown as typeof JackdClient;
  const { host, port, isSecure } = readUrl(options.url, FORM);
  const tls = tlsSettings(options.tls || isSecure);
  const endpoint = { what: "beanstalkd", host, port, tls, connectTimeoutMs: options.connectTimeout };
  return openSessions(endpoint, caller, async (session) => {
    // The client's own socket, which cannot speak TLS, is never connected.
    const [client, { socket, write }] = [new Client(), session.openSocket(endpoint)];
    client.write = async (command) => write(command);
    feed(client, socket).catch(session.end);
    for (const tube of tubes) await client.watch(tube);
    if (!tubes.includes("default")) await client.ignore("default");
    session.endIfSilent(socket, options.heartbeat);
    session.every(options.heartbeat, () => void client.listTubeUsed().catch(session.end));
    return { session, client };
  });
}

/** Hands over one line or body at a time, since the client takes all that follows a body for part of it. */
async function feed(client: JackdClient, socket: Socket): Promise<void> {
  let rest = Buffer.alloc(0);
  for await (const chunk of socket) {
    rest = Buffer.concat([rest, chunk]);
    for (;;) {
      const length = client.chunkLength > 0 ? client.chunkLength : rest.indexOf(LINE_END);
      const end = length + LINE_END.length;
      if (length === -1 || end > rest.length) break;
      await client.processChunk(rest.subarray(0, end));
      rest = rest.subarray(end);
    }
  }
}
