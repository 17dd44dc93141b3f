import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { httpSink, httpSpout } from "../../../src/connectors/index.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { eventually, feeding, reading } from "../support.ts";

export const isActive = (url, init = {}) =>
  eventually(async () => expect((await fetch(`${url}/health`, init)).status).toBe(200));

/** An active spout on a free port. */
export async function receiving(options = {}, how = {}) {
  const run = reading(httpSpout({ port: 0, ...options }), how);
  await run.hasLogged("listening on");
  const url = /listening on (\S+)/.exec(run.logs.join("\n"))[1];
  if (!options.tls) await isActive(url);
  const post = async (body, headers = {}, path = "/") => {
    const response = await fetch(url + path, { method: "POST", body, headers, duplex: "half" });
    return { status: response.status, retryAfter: response.headers.get("retry-after"), ...(await response.json()) };
  };
  return { ...run, url, post, values: () => run.rows.splice(0).map(([value]) => value) };
}

/** A server that keeps what it is sent. `answer` gives `[status, headers, body]`, or nothing to stay silent. */
export async function serving(answer = (_request, _count): unknown => [200], tls = undefined) {
  const requests = [];
  const handle = async (request, response) => {
    const { method, url, headers } = request;
    const body = await request.toArray().then(Buffer.concat, () => undefined);
    if (!body) return;
    const seen = { method, url, headers, body: String(body), atMs: performance.now() };
    const [status, head, text] = (await answer(seen, requests.push(seen))) ?? [];
    if (status) response.writeHead(status, head).end(text);
  };
  const server = tls ? createSecureServer(tls, handle) : createServer(handle);
  const start = (port) => once(server.listen(port, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  await start(0);
  onTestFinished(stop);
  const { port } = server.address();
  const url = `${tls ? "https" : "http"}://127.0.0.1:${port}`;
  return { url, requests, stop, start: () => start(port), bodies: () => requests.map(({ body }) => body) };
}

/** Feeds the sink these values, as the field `v`, with a dead-letter file. */
export function sending(options, values, config = {}) {
  const file = join(scratchFolder({ dead: "" }), "dead");
  const rows = values.map((value) => [value]);
  const run = feeding(httpSink(options), ["v"], rows, { config: { "shamal.dead.letter.file": file, ...config } });
  const lines = () => readFileSync(file, "utf8").split("\n").slice(0, -1);
  return { ...run, dead: () => lines().map((line) => JSON.parse(line)) };
}
