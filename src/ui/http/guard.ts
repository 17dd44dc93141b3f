// Who is let in, and what another site's page cannot make a browser do.
import { isIP } from "node:net";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { z } from "zod";
import { bearerOf, senderStanding } from "../../http/message.ts";
import type { Access } from "../../transport/access.ts";
import { isToken, type Reach } from "./access.ts";
import { HOST_NAMES_KEY } from "./host-names.ts";
import { jsonOf, text } from "./input.ts";
import { type Env, Refusal } from "./refusal.ts";

const COOKIE = "shamal-token";
const LOGIN = z.strictObject({ token: text(1000) });
const WHERE_FROM = '"shamal ui --print-token" prints';

export function requireTls(access: Access): MiddlewareHandler<Env> {
  return (context, next) => {
    if (senderStanding(context.env.incoming, access) !== "lacks-tls") return next();
    throw new Refusal(403, "it takes only HTTPS from other machines. Begin the address with https://.");
  };
}

/** A browser says where a request comes from, and a page cannot alter that. Other clients say nothing. */
export function refuseOtherSites(): MiddlewareHandler<Env> {
  return ({ req }, next) => {
    if (req.method === "GET" || req.method === "HEAD") return next();
    const [site, origin] = [req.header("sec-fetch-site"), req.header("origin")];
    const isOwn =
      site === undefined
        ? origin === undefined || (URL.canParse(origin) && new URL(origin).host === req.header("host"))
        : site === "same-origin";
    if (isOwn) return next();
    throw new Refusal(403, `a page of ${origin ?? "another site"} may not act here. Use this server's own pages.`);
  };
}

/**
 * Trust in a peer's address would extend to any page in its browser whose DNS name is made to point here. So without
 * the token, the server must be called by an address, or by one of `hostNames`.
 */
export function requireTrust(access: Access, hostNames: ReadonlySet<string>, reach: Reach): MiddlewareHandler<Env> {
  return (context, next) => {
    const { incoming } = context.env;
    const shown = [bearerOf(incoming), getCookie(context, COOKIE) ?? ""];
    if (shown.some((token) => isToken(token, access.secret, reach))) return next();
    const { hostname } = new URL(context.req.url);
    const isTrusted = senderStanding(incoming, access) === "trusted";
    if (isTrusted && (isIP(hostname.replace(/^\[|\]$/g, "")) !== 0 || hostNames.has(hostname))) return next();
    if (isTrusted && access.secret === undefined) {
      const fix = `Use its address, or add that name to ${HOST_NAMES_KEY}.`;
      throw new Refusal(403, `this server is not known by the name "${hostname}". ${fix}`);
    }
    context.header("www-authenticate", "Bearer");
    const fix = `Send "Authorization: Bearer TOKEN", with what ${WHERE_FROM}.`;
    throw new Refusal(401, `it needs the cluster's token. ${fix}`);
  };
}

export function login(access: Access): (context: Context<Env>) => Promise<Response> {
  return async (context) => {
    const token = (await jsonOf(context, LOGIN)).token.trim();
    if (!isToken(token, access.secret)) {
      throw new Refusal(401, `that is not this cluster's token. Give what ${WHERE_FROM}.`);
    }
    const secure = "encrypted" in context.env.incoming.socket;
    setCookie(context, COOKIE, token, { httpOnly: true, sameSite: "Strict", secure });
    return context.json({});
  };
}
