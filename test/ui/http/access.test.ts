import { Readable } from "node:stream";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { ConfigReader } from "../../../src/cluster/config-reader.ts";
import { tokenOf } from "../../../src/ui/http/access.ts";
import { appOf } from "../../../src/ui/http/app.ts";
import { hostNamesOf } from "../../../src/ui/http/host-names.ts";

const secret = "0123456789abcdef";
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const namesIn = (config) => hostNamesOf(new ConfigReader({ config, locations: new Map() }));

/** No socket is opened: the app is told what the peer is. */
function send({ access = {}, peer = "127.0.0.1", host = "localhost:8080", path = "/data", reach = "ui", ...request }) {
  const { headers = {}, method, body = "", socket } = request;
  const routes = new Hono().on(["GET", "POST"], "/data", (c) => c.json({}));
  const app = appOf(routes, { access, reach, hostNames: namesIn({ "shamal.ui.hosts": ["Proxy.test"] }), log() {} });
  const incoming = Object.assign(Readable.from([Buffer.from(body)]), {
    socket: { remoteAddress: peer, ...socket },
    headers,
  });
  return app.request(`http://${host}${path}`, { method, headers: { host, ...headers } }, { incoming });
}

const remote = { access: { secret }, peer: "192.0.2.1" };
const overTls = { ...remote, access: { secret, tls: {} }, headers: bearer(tokenOf(secret)) };
const post = (headers) => ({ method: "POST", headers });

test.each([
  ["loopback", 200, { access: { secret } }],
  ["another machine", 401, remote],
  ["another machine, of an open cluster", 200, { peer: remote.peer }],
  ["the token", 200, { ...remote, headers: bearer(tokenOf(secret)) }],
  ["the secret in place of the token", 401, { ...remote, headers: bearer(secret) }],
  ["the token for logs, at the UI", 401, { ...remote, headers: bearer(tokenOf(secret, "logs")) }],
  ["the token for logs, at a logviewer", 200, { ...remote, reach: "logs", headers: bearer(tokenOf(secret, "logs")) }],
  ["the token without TLS that is set up", 403, overTls],
  ["the token over TLS", 200, { ...overTls, socket: { encrypted: true } }],
  ["an unknown name", 403, { host: "other.test:8080" }],
  ["an unknown name, where a token would do", 401, { access: { secret }, host: "other.test" }],
  ["an unknown name with the token of no secret", 403, { host: "other.test", headers: bearer(tokenOf("")) }],
  ["a proxy's name", 200, { host: "proxy.test" }],
  ["an IPv6 address", 200, { host: "[::1]:8080" }],
  ["a bare POST", 200, post({})],
  ["a POST of its own page", 200, post({ origin: "http://localhost:8080" })],
  ["the same through a proxy", 200, post({ origin: "https://proxy.test", "sec-fetch-site": "same-origin" })],
  ["a POST of another site", 403, post({ origin: "http://other.test", "sec-fetch-site": "cross-site" })],
  ["a POST of another port", 403, post({ origin: "http://localhost:3000", "sec-fetch-site": "same-site" })],
  ["the same from an old browser", 403, post({ origin: "http://localhost:3000" })],
  ["a POST of a sandbox", 403, post({ origin: "null" })],
])("%s gets %i", async (_name, expected, request) => {
  const { headers, status } = await send(request);
  expect(status).toBe(expected);
  expect(headers.get("content-security-policy")).toMatch(/^default-src 'self'.*frame-ancestors 'none'/);
  expect([headers.get("x-content-type-options"), headers.get("access-control-allow-origin")]).toEqual([
    "nosniff",
    null,
  ]);
});

test("a login sets a cookie that lets a browser in", async () => {
  const login = (token) =>
    send({ ...remote, path: "/api/shamal/login", method: "POST", body: JSON.stringify({ token }) });
  expect((await login("wrong")).status).toBe(401);
  const cookie = (await login(tokenOf(secret))).headers.get("set-cookie");
  expect(cookie).toMatch(/HttpOnly.*SameSite=Strict/);
  expect((await send({ ...remote, headers: { cookie: cookie.split(";")[0] } })).status).toBe(200);
});

test("the pages need no token, and nothing beside them is served", async () => {
  expect((await send({ ...remote, path: "/" })).status).toBe(200);
  expect((await send({ path: "/assets/..%2Fsite.js" })).status).toBe(404);
});

test("a proxy's name with a scheme is refused", () => {
  expect(() => namesIn({ "shamal.ui.hosts": "https://proxy.test" })).toThrow("no scheme or port");
});
