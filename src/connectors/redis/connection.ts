import type { ChainableCommander, Redis } from "ioredis";
import { z } from "zod";
import { attemptMs, type Caller, connectTimeoutOption, Link } from "../shared/link.ts";
import { loadPeer } from "../shared/peer.ts";
import { reasonOf } from "../shared/retry.ts";
import { readUrl, urlOption } from "../shared/server-url.ts";
import { tlsOption, tlsSettings } from "../shared/tls.ts";

/** A server that owes a reply and is silent this long is taken for gone. No command of ours blocks for over a second. */
const SILENCE_MS = 20_000;
const PASSING =
  /^(LOADING|BUSY|READONLY|MASTERDOWN|TRYAGAIN|NOREPLICAS|OOM|MISCONF|UNBLOCKED|ERR max number of clients)\b/;

const FORM = { scheme: "redis", port: 6379, securePort: 6379, path: /^\d*$/, example: "redis://localhost:6379/0" };

export const connectionOptions = z.strictObject({
  url: urlOption(FORM)
    .default("redis://127.0.0.1:6379")
    .describe("`redis://HOST:PORT/DATABASE`, or `rediss://` for TLS."),
  username: z.string().optional().describe("For an ACL."),
  password: z.string().optional().describe("Best given as a [secret](secrets.md)."),
  tls: tlsOption,
  connectTimeout: connectTimeoutOption,
});

export type ConnectionOptions = z.output<typeof connectionOptions>;
export type RedisLink = Link<Redis>;

/** Whether the server itself has refused a command, and would again. */
export function isRefusal(error: unknown): boolean {
  return error instanceof Error && error.name === "ReplyError" && !PASSING.test(error.message);
}

export async function openRedis(options: ConnectionOptions, caller: Caller): Promise<RedisLink> {
  const { Redis } = (await loadPeer("ioredis", () => import("ioredis"))).default;
  const { host, port, path, isSecure, ...inUrl } = readUrl(options.url, FORM);
  const database = Number(path);
  const settings = {
    host,
    port,
    username: options.username ?? inUrl.username,
    password: options.password ?? inUrl.password,
    tls: tlsSettings(options.tls || isSecure),
    protocol: 2,
    lazyConnect: true,
    // The link reconnects, and knows which commands are safe to send again.
    retryStrategy: null,
    enableOfflineQueue: false,
    connectTimeout: attemptMs(options.connectTimeout),
    socketTimeout: SILENCE_MS,
    disconnectTimeout: 100,
  } as const;
  async function connect(): Promise<Redis> {
    const client = new Redis(settings);
    // `connect` says only that the connection closed. The reason comes as an event.
    let reason: unknown;
    client.on("error", (error) => {
      reason ??= error;
    });
    try {
      await client.connect();
      // Left to the client, a database that does not exist would become number 0.
      await (database === 0 ? client.ping() : client.select(database));
      return client;
    } catch (error) {
      hangUp(client);
      const cause = reason ?? error;
      // The client hangs the command on its error, password and all.
      throw Object.assign(new Error(reasonOf(cause)), { name: (cause as Error).name });
    }
  }
  const name = `Redis at ${host}:${port}`;
  const isAlive = (client: Redis) => client.status === "ready";
  const isTransient = (error: unknown) => !isRefusal(error);
  return Link.open({ name, connectTimeoutMs: options.connectTimeout, connect, isAlive, isTransient, hangUp }, caller);
}

function hangUp(client: Redis): void {
  if (client.status !== "end") client.disconnect();
}

/** The replies of a pipeline. It rejects with the first error. */
export async function repliesOf(pipeline: ChainableCommander): Promise<unknown[]> {
  return ((await pipeline.exec()) ?? []).map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}
