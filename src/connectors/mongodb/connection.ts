import type { Db, MongoClient, MongoClientOptions } from "mongodb";
import { z } from "zod";
import { StartError } from "../../engine/errors.ts";
import { checkedUrl, withoutCredentials } from "../shared/checked-url.ts";
import { attemptMs, type Caller, connectTimeoutOption, Link } from "../shared/link.ts";
import { loadPeer } from "../shared/peer.ts";
import { reasonOf } from "../shared/retry.ts";
import { tlsOption, tlsSettings } from "../shared/tls.ts";
import { isTransient } from "./errors.ts";

/** A server that owes a reply and is silent this long is taken for gone. */
const SILENCE_MS = 60_000;
/** How long the driver looks for a primary before the link, which logs the outage, takes over. */
const SELECTION_MS = 2000;
const POOL_SIZE = 16;
const URL_FORM = /^mongodb(?:\+srv)?:\/\/(?:[^@/?#]+@)?([^@/?#]+)\/[^@/?#]+(?:\?[^#]*)?$/;

export const connectionOptions = z.strictObject({
  url: checkedUrl((text) =>
    URL_FORM.test(text)
      ? undefined
      : 'a URL with a database, such as mongodb://localhost:27017/shop. A password in it must be percent-encoded, or else given as "password"',
  ).describe("`mongodb://HOST:PORT/DATABASE`, with any of the driver's parameters, such as `?authSource=admin`."),
  username: z.string().optional().describe("Unset: the URL's."),
  password: z.string().optional().describe("Best given as a [secret](secrets.md)."),
  tls: tlsOption,
  connectTimeout: connectTimeoutOption,
});

export const collectionOption = z.string().regex(/^[^$\0]+$/, "the name of a collection, which has no $");

export type ConnectionOptions = z.output<typeof connectionOptions>;
export type Driver = typeof import("mongodb");
export type MongoLink = Link<Db>;

export function loadDriver(): Promise<Driver> {
  // A bundle has the exports of CommonJS only under `default`.
  return loadPeer("mongodb", () => import("mongodb")).then((loaded) => loaded.default);
}

export async function openMongo(options: ConnectionOptions, caller: Caller): Promise<MongoLink> {
  const { MongoClient } = await loadDriver();
  const settings = settingsOf(options);
  const url = urlWithLogin(options);
  function newClient(): MongoClient {
    try {
      return new MongoClient(url, settings);
    } catch (error) {
      throw new StartError(`the option "url" will not do: ${reasonOf(error).replaceAll(url, withoutCredentials(url))}`);
    }
  }
  const hangUp = (client: MongoClient) => void client.close().catch(() => {});
  async function connect(): Promise<Db> {
    const client = newClient();
    try {
      return await durableDb(await client.connect());
    } catch (error) {
      hangUp(client);
      throw error;
    }
  }
  const dialer = {
    ...{ name: `MongoDB at ${URL_FORM.exec(options.url)?.[1]}`, connectTimeoutMs: options.connectTimeout },
    ...{ connect, isTransient, isAlive: () => true, hangUp: (db: Db) => hangUp(db.client) },
  };
  return Link.open(dialer, caller);
}

/** On a lone server one is a majority. Asked for it by that name, 8.3 answers before its journal has the write. */
async function durableDb(client: MongoClient): Promise<Db> {
  const { setName, msg } = await client.db().command({ hello: 1 });
  const isAlone = setName === undefined && msg !== "isdbgrid";
  const { w, journal } = client.writeConcern ?? {};
  return client.db(undefined, isAlone && w === "majority" ? { writeConcern: { w: 1, journal } } : {});
}

/** The driver's own `auth` takes no password without a name, as one for the URL's user would be. */
function urlWithLogin({ url, username, password }: ConnectionOptions): string {
  return url.replace(/\/\/(?:([^:@/]*)(?::([^@/]*))?@)?/, (_all, ...inUrl: (string | undefined)[]) => {
    const [name, word] = [username, password].map((given, index) =>
      given === undefined ? inUrl[index] : encodeURIComponent(given),
    );
    return name ? `//${name}${word ? `:${word}` : ""}@` : "//";
  });
}

function settingsOf({ url, tls: option, connectTimeout }: ConnectionOptions): MongoClientOptions {
  const defaults = {
    ...{ w: "majority", journal: true, appName: "shamal", maxPoolSize: POOL_SIZE },
    ...{ socketTimeoutMS: SILENCE_MS, serverSelectionTimeoutMS: SELECTION_MS },
    connectTimeoutMS: attemptMs(connectTimeout),
  };
  const inUrl = new Set(new URLSearchParams(url.toLowerCase().split("?")[1]).keys());
  const tls = tlsSettings(option);
  return {
    ...Object.fromEntries(Object.entries(defaults).filter(([name]) => !inUrl.has(name.toLowerCase()))),
    ...(tls && { ...tls, tls: true }),
  } as MongoClientOptions;
}
