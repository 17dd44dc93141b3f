import { Buffer } from "node:buffer";
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** Keeps the requests that an OTLP exporter sends. Without a `status`, it never answers. */
export async function startCollector(status?: number) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: Buffer.concat(await request.toArray()) });
    if (status) response.writeHead(status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { endpoint: `http://127.0.0.1:${server.address().port}`, requests };
}
