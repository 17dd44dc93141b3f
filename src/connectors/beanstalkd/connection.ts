import type { JackdClient } from "jackd";
import { z } from "zod";
import { type Caller, connectTimeoutOption, type Link } from "../shared/link.ts";
import { loadPeer } from "../shared/peer.ts";
import { readUrl, urlOption } from "../shared/server-url.ts";
import { heartbeatOption, type InSession } from "../shared/session.ts";
import { openSessions } from "../shared/session-link.ts";
import { tlsOption, tlsSettings } from "../shared/tls.ts";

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
  /**
   * Gives `use` the connection to itself. The client misreads a reply with a body if another follows it closely, so only
   * commands that get none may be sent together. An error ends the session.
   */
  turn<T>(use: (client: JackdClient) => Promise<T>): Promise<T>;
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
    socket.on("data", (chunk) => client.socket.emit("data", chunk));
    let last: Promise<unknown> = Promise.resolve();
    const turn: Beanstalk["turn"] = (use) => {
      const result = last.then(() => session.during(() => use(client)));
      last = result.catch(session.end);
      return result;
    };
    for (const tube of tubes) await client.watch(tube);
    if (!tubes.includes("default")) await client.ignore("default");
    session.endIfSilent(socket, options.heartbeat);
    session.every(options.heartbeat, () => void turn(() => client.listTubeUsed()));
    return { session, turn };
  });
}

/** For `catch`: these replies are not errors. */
export function unless(replies: RegExp): (error: Error) => undefined {
  return (error) => {
    if (!replies.test(error.message)) throw error;
  };
}
