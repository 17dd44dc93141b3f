import { z } from "zod";
import { StartError } from "../../engine/errors.ts";
import { attemptMs, type Caller, connectTimeoutOption, Link } from "../shared/link.ts";
import { loadPeer } from "../shared/peer.ts";
import { tlsOption, tlsSettings } from "../shared/tls.ts";
import { serverChooser } from "./keys.ts";
import { isRefusal, Session } from "./session.ts";

/** A server that owes a reply for this long is taken for gone. */
const SILENCE_MS = 20_000;
const ADDRESSES = 'addresses such as "localhost:11211", as a list or with commas between';

const isAddress = (text: string) => /^[\w.-]+:\d+$/.test(text) && Number(text.split(":")[1]) < 65_536;

export const connectionOptions = z.strictObject({
  servers: z
    .union([z.string(), z.array(z.string())], { error: ADDRESSES })
    .transform((given) => [given].flat().flatMap((each) => each.split(",").map((address) => address.trim())))
    .refine((addresses) => addresses.length > 0 && addresses.every(isAddress), ADDRESSES)
    .prefault("127.0.0.1:11211")
    .describe("Each as `HOST:PORT`. Keys are shared among them."),
  username: z.string().optional().describe("For a server that has `--auth-file`."),
  password: z.string().optional().describe("Best given as a [secret](secrets.md)."),
  tls: tlsOption,
  connectTimeout: connectTimeoutOption,
});

export type MemcachedLink = Link<Session>;

/** The servers that share one space of keys. */
export class Pool {
  readonly links: readonly MemcachedLink[];
  readonly #choose: (key: string) => number;

  private constructor(links: readonly MemcachedLink[], servers: readonly string[]) {
    this.links = links;
    this.#choose = serverChooser(servers);
  }

  static async open(options: z.output<typeof connectionOptions>, caller: Caller): Promise<Pool> {
    const links: MemcachedLink[] = [];
    try {
      for (const server of options.servers) links.push(await openLink(server, options, caller));
      return new Pool(links, options.servers);
    } catch (error) {
      for (const link of links) link.close();
      throw error;
    }
  }

  /** Hands each server its items, and gives the results in the order of `items`. */
  async spread<Item extends { readonly key: string }, Result>(
    items: readonly Item[],
    use: (link: MemcachedLink, some: readonly Item[]) => Promise<readonly Result[]>,
  ): Promise<Result[]> {
    const shares = this.links.map((): number[] => []);
    for (const [index, { key }] of items.entries()) shares[this.#choose(key)]?.push(index);
    const results = new Array<Result>(items.length);
    const serve = async (share: number[], server: number) => {
      if (share.length === 0) return;
      const some = await use(
        this.links[server] as MemcachedLink,
        share.map((index) => items[index] as Item),
      );
      for (const [place, index] of share.entries()) results[index] = some[place] as Result;
    };
    await Promise.all(shares.map(serve));
    return results;
  }

  close(): void {
    for (const link of this.links) link.close();
  }
}

async function openLink(
  server: string,
  options: z.output<typeof connectionOptions>,
  caller: Caller,
): Promise<MemcachedLink> {
  const { MemcacheClient } = await loadPeer("memcache-client", () => import("memcache-client"));
  const { username, password, connectTimeout } = options;
  const credentials = (username ?? password) === undefined ? undefined : `${username ?? ""} ${password ?? ""}`;
  const tls = tlsSettings(options.tls);
  const settings = {
    server,
    tls,
    noDelay: true,
    cmdTimeout: SILENCE_MS,
    connectTimeout: attemptMs(connectTimeout),
  };
  async function connect(): Promise<Session> {
    const session = new Session(new MemcacheClient({ ...settings }));
    try {
      await session.begin(credentials);
      return session;
    } catch (error) {
      session.end();
      const { message } = error as Error;
      throw message.includes("authenticat") ? new StartError(`${message}. Check "username" and "password"`) : error;
    }
  }
  const dialer = {
    name: `memcached at ${server}`,
    connectTimeoutMs: connectTimeout,
    connect,
    isAlive: (session: Session) => session.isAlive,
    isTransient: (error: unknown) => !isRefusal(error) && !(error instanceof StartError),
    hangUp: (session: Session) => session.end(),
  };
  return Link.open(dialer, caller);
}
