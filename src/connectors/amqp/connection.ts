import type { Channel, ChannelModel } from "amqplib";
import { z } from "zod";
import { describe } from "../../topology/describe.ts";
import { type Caller, connectTimeoutOption, type Link } from "../shared/link.ts";
import { loadPeer } from "../shared/peer.ts";
import { readUrl, urlOption } from "../shared/server-url.ts";
import { heartbeatOption, type InSession, Refusal, type Session } from "../shared/session.ts";
import { openSessions } from "../shared/session-link.ts";
import { tlsOption, tlsSettings } from "../shared/tls.ts";

const FORM = { scheme: "amqp", port: 5672, securePort: 5671, path: /^[^/]*$/, example: "amqp://localhost:5672/vhost" };

/** ACCESS_REFUSED and PRECONDITION_FAILED. NOT_FOUND is not among them: a queue whose node is down gets it too. */
const REFUSING = /\b(403|406) \([A-Z_-]+\)/;

/** The protocol's limit on a name or a routing key. */
export const MAX_NAME_BYTES = 255;

export const nameOption = z
  .string()
  .refine((text) => new TextEncoder().encode(text).length <= MAX_NAME_BYTES, `at most ${MAX_NAME_BYTES} bytes`);

export const connectionOptions = z.strictObject({
  url: urlOption(FORM).default("amqp://127.0.0.1:5672").describe("`amqp://HOST:PORT/VHOST`, or `amqps://` for TLS."),
  username: z.string().optional().describe("Unset: the one in the URL, or else `guest`."),
  password: z.string().optional().describe("Best given as a [secret](secrets.md)."),
  tls: tlsOption,
  heartbeat: heartbeatOption,
  connectTimeout: connectTimeoutOption,
});

/** A connection with one channel. When either closes, so does the session. */
export async function openAmqp<C extends Channel, Client extends InSession>(
  options: z.output<typeof connectionOptions>,
  caller: Caller,
  openChannel: (connection: ChannelModel) => Promise<C>,
  prepare: (channel: C, session: Session, connection: ChannelModel) => Promise<Client>,
): Promise<Link<Client & { goodbye(): Promise<void> }>> {
  const { connect } = (await loadPeer("amqplib", () => import("amqplib"))).default;
  const { host, port, path, isSecure, ...inUrl } = readUrl(options.url, FORM);
  const [tls, vhost] = [tlsSettings(options.tls || isSecure), path || "/"];
  const address = {
    protocol: tls ? "amqps" : "amqp",
    hostname: host,
    port,
    vhost: encodeURIComponent(vhost),
    username: options.username ?? (inUrl.username || "guest"),
    password: options.password ?? (inUrl.password || "guest"),
    heartbeat: Math.round(options.heartbeat / 1000),
  };
  const endpoint = { what: "the AMQP broker", host, port, tls, connectTimeoutMs: options.connectTimeout };

  function explained(error: Error): Error {
    // The client drops the broker's reason.
    if (error.message.startsWith("Expected ConnectionOpenOk"))
      return new Error(`the virtual host ${describe(vhost)} is absent, down, or closed to this user`);
    return REFUSING.test(error.message) ? new Refusal(error.message) : error;
  }

  return openSessions(endpoint, caller, async (session) => {
    const end = (error?: Error) => session.end(explained(error ?? new Error("the connection has been closed")));
    const socketOptions = { ...tls, noDelay: true, signal: session.signal };
    const connection = await connect(address, socketOptions).catch((error) => Promise.reject(explained(error)));
    connection.on("error", end).on("close", end);
    connection.on("blocked", (why) => caller.log.warn(`the broker takes no messages for now: ${why}. Waiting`));
    connection.on("unblocked", () => caller.log.info("the broker takes messages again"));
    const channel = await openChannel(connection);
    channel.on("error", end);
    // The connection's close would overtake acks that the channel has not yet written.
    const goodbye = () => channel.close().then(() => connection.close());
    return { ...(await prepare(channel, session, connection)), goodbye };
  });
}
