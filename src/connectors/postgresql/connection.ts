import { userInfo } from "node:os";
import process from "node:process";
import { checkServerIdentity, type ConnectionOptions as TlsSettings } from "node:tls";
import { z } from "zod";
import { ExplainedError } from "../../engine/errors.ts";
import { duration } from "../../topology/options.ts";
import { checkedUrl } from "../shared/checked-url.ts";
import { attemptMs, type Caller, connectTimeoutOption, Link } from "../shared/link.ts";
import { loadPeer } from "../shared/peer.ts";
import { reasonOf } from "../shared/retry.ts";
import { tlsOption, tlsSettings } from "../shared/tls.ts";
import { isTransient } from "./errors.ts";
import { once } from "./exchange.ts";
import { MAX_TIMEOUT_MS, Session } from "./session.ts";
import { type Address, readUrl } from "./url.ts";

export const connectionOptions = z.strictObject({
  url: checkedUrl((text) => {
    const address = readUrl(text);
    return typeof address === "string" ? address : undefined;
  }).describe("`postgresql://HOST:PORT/DATABASE`, with or without `jdbc:` before it."),
  username: z.string().optional().describe("Unset: the URL's, or else `PGUSER`, or else the system's."),
  password: z.string().optional().describe("Best given as a [secret](secrets.md)."),
  tls: tlsOption,
  connectTimeout: connectTimeoutOption,
  queryTimeout: duration
    .refine((ms) => ms <= MAX_TIMEOUT_MS, "at most 20d")
    .prefault("30s")
    .describe("A statement that takes longer is cancelled, and sent again. `0s`: no limit."),
});

export type ConnectionOptions = z.output<typeof connectionOptions>;
export type PostgresLink = Link<Session>;

const CONFIGURE = "SELECT set_config(key, value, false) FROM json_each_text($1) WHERE value IS NOT NULL";

export async function openPostgres(options: ConnectionOptions, caller: Caller): Promise<PostgresLink> {
  const { Client } = (await loadPeer("pg", () => import("pg"))).default;
  const address = readUrl(options.url) as Address;
  const { host, port, database, sslmode } = address;
  const { queryTimeout, connectTimeout } = options;
  const config = {
    ...{
      host,
      port,
      database,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      fallback_application_name: "shamal",
    },
    // pg would take `USER`, which many containers do not set.
    user: options.username || address.user || process.env.PGUSER || userInfo().username,
    password: options.password ?? address.password,
    connectionTimeoutMillis: attemptMs(connectTimeout),
  };
  const settings = JSON.stringify({
    ...{ DateStyle: "ISO", bytea_output: "hex", extra_float_digits: 3, search_path: address.currentSchema },
    statement_timeout: queryTimeout,
    // A transaction whose connection is lost unnoticed would keep its locks.
    idle_in_transaction_session_timeout: 60_000,
  });
  async function connectWith(ssl: TlsSettings | undefined): Promise<Session> {
    const client = new Client({ ...config, ssl: ssl ? { ...ssl } : false });
    const session = new Session(client, queryTimeout);
    try {
      await client.connect();
      await session.send(once(CONFIGURE, settings));
      return session;
    } catch (error) {
      session.hangUp();
      throw /password must be/.test(reasonOf(error))
        ? new ExplainedError('it asks for a password. Set "password"')
        : error;
    }
  }
  const tls = tlsOf(options, address);
  const mayBePlain = options.tls === undefined && (sslmode === "prefer" || sslmode === "allow");
  const connect = () =>
    connectWith(tls).catch((error) =>
      mayBePlain && /does not support SSL/.test(reasonOf(error)) ? connectWith(undefined) : Promise.reject(error),
    );
  const dialer = {
    ...{ name: `PostgreSQL at ${host}:${port}`, connectTimeoutMs: connectTimeout, connect, isTransient },
    isAlive: (session: Session) => session.isAlive,
    hangUp: (session: Session) => session.hangUp(),
  };
  return Link.open(dialer, caller);
}

/** The option, or else what the URL says, as libpq reads it. */
function tlsOf({ tls }: ConnectionOptions, address: Address): TlsSettings | undefined {
  const { host, sslmode, sslrootcert: ca, sslcert: cert, sslkey: key } = address;
  const verify = sslmode.startsWith("verify") || (sslmode === "require" && ca !== undefined);
  const settings = tlsSettings(tls ?? (sslmode !== "disable" && { ca, cert, key, verify }));
  if (!settings) return undefined;
  const checksName = tls !== undefined || sslmode === "verify-full";
  const name = settings.servername ?? host;
  // pg puts the host in place of `servername`.
  return {
    ...settings,
    checkServerIdentity: (_, given) => (checksName ? checkServerIdentity(name, given) : undefined),
  };
}
