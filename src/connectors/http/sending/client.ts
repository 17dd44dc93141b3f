import { Buffer } from "node:buffer";
import { once } from "node:events";
import { type OutgoingHttpHeaders, Agent as PlainAgent, type RequestOptions } from "node:http";
import { Agent as SecureAgent } from "node:https";
import { unescape as percentDecoded } from "node:querystring";
import type { ConnectionOptions } from "node:tls";
import { conceal, maskThese } from "../../../secrets/mask.ts";
import { dial } from "../../shared/dial.ts";
import { attemptMs } from "../../shared/link.ts";
import { tlsSettings } from "../../shared/tls.ts";
import { CONTENT_TYPES, type Item } from "./encode.ts";
import { type Answer, exchange } from "./exchange.ts";
import type { SinkOptions } from "./options.ts";

const MAX_REDIRECTS = 5;
const MIN_KEY_LENGTH = 8;

/** Makes single attempts at one server. Its credentials go to no other. */
export class Client {
  readonly #options: SinkOptions;
  readonly #server: URL;
  readonly #tls: ConnectionOptions;
  readonly #own: RequestOptions & { readonly agent: PlainAgent };
  readonly #headerNames: readonly string[];
  readonly #fixedHeaders: OutgoingHttpHeaders;

  constructor(options: SinkOptions, server: URL) {
    this.#options = options;
    this.#server = server;
    this.#tls = tlsSettings(options.tls) ?? {};
    const isSecure = server.protocol === "https:";
    const agent = isSecure ? new SecureAgent({ ...this.#tls, keepAlive: true }) : new PlainAgent({ keepAlive: true });
    this.#own = { ...placeOf(server), method: options.method, agent };
    this.#headerNames = Object.keys(options.headers).map((name) => name.toLowerCase());
    this.#fixedHeaders = { "content-type": CONTENT_TYPES[options.format], ...authorizationOf(options, server) };
  }

  /** Shows that the server is there, and its certificate good, without a request that it might act on. */
  async reach(): Promise<void> {
    const { protocol, host, port } = placeOf(this.#server);
    const isSecure = protocol === "https:";
    const socket = dial(host, port, isSecure ? this.#tls : undefined);
    const waitMs = attemptMs(this.#options.connectTimeout);
    socket.setTimeout(waitMs, () => socket.destroy(new Error(`no connection was made within ${waitMs} ms`)));
    await once(socket, isSecure ? "secureConnect" : "connect").finally(() => socket.destroy());
  }

  /** A redirect is followed only if it keeps the method, the body and TLS. Any other is the answer. */
  async send({ path, headers: values }: Item, body: string | Buffer): Promise<Answer> {
    const headers = { ...this.#fixedHeaders };
    for (const [index, name] of this.#headerNames.entries()) headers[name] = values[index];
    let answer = await exchange({ ...this.#own, path, headers }, body, this.#options.timeout);
    let [from, isOwn] = [this.#server.origin + path, true];
    for (let hops = 0; hops < MAX_REDIRECTS; hops++) {
      const to = redirectOf(answer, from);
      if (!to) break;
      // Once another server has had a say, it could choose what is done here with our credentials.
      isOwn &&= to.origin === this.#server.origin;
      const how = isOwn ? { ...this.#own, headers } : this.#asStranger(to, headers);
      answer = await exchange({ ...how, path: to.pathname + to.search }, body, this.#options.timeout);
      from = to.href;
    }
    if (answer.excerpt === "") return answer;
    // A server may quote the request, any part of which may be a key.
    const quotable = [...path.split("?"), this.#options.token ?? "", ...values].filter(
      ({ length }) => length >= MIN_KEY_LENGTH,
    );
    return { ...answer, excerpt: maskThese(quotable, answer.excerpt) };
  }

  close(): void {
    this.#own.agent.destroy();
  }

  /** Any of the user's headers may be a key, so none is kept. Nor is the client's certificate. */
  #asStranger(to: URL, { "content-type": type }: OutgoingHttpHeaders): RequestOptions {
    const trust = this.#tls.ca === undefined ? {} : { ca: this.#tls.ca };
    return { ...placeOf(to), ...trust, method: this.#options.method, headers: { "content-type": type }, agent: false };
  }
}

function placeOf({ protocol, hostname, port }: URL) {
  return { protocol, host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || (protocol === "https:" ? 443 : 80)) };
}

function redirectOf({ status, location }: Answer, from: string): URL | undefined {
  if ((status !== 307 && status !== 308) || location === undefined || !URL.canParse(location, from)) return undefined;
  const to = new URL(location, from);
  return to.protocol === "https:" || (to.protocol === "http:" && from.startsWith("http:")) ? to : undefined;
}

function authorizationOf({ token, ...given }: SinkOptions, server: URL): OutgoingHttpHeaders {
  if (token !== undefined) return { authorization: `Bearer ${token}` };
  const { username = percentDecoded(server.username), password = percentDecoded(server.password) } = given;
  if (username + password === "") return {};
  const encoded = Buffer.from(`${username}:${password}`).toString("base64");
  // A server may quote it in a refusal, and it is no spelling that the password is known by.
  conceal(encoded);
  return { authorization: `Basic ${encoded}` };
}
