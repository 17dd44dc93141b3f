import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { httpSpout } from "../../../../src/connectors/index.ts";
import { receiving, sending, serving } from "../../../connectors/http/support.ts";
import { reading } from "../../../connectors/support.ts";
import { certificate } from "../servers.ts";

const loaded = ({ cert, key }) => ({ cert: readFileSync(cert), key: readFileSync(key) });

test("[ci] the sink posts to the spout over TLS, and neither does without it", async () => {
  const tls = certificate();
  const { url, values } = await receiving({ tls, token: "t0ken" });
  await sending({ url, token: "t0ken", tls: { ca: tls.cert } }, ["wind"]).ended;
  expect(values()).toEqual([{ v: "wind" }]);
  await expect(sending({ url }, [1]).ended).rejects.toThrow(/cannot connect to https:.*self.signed certificate/);
  const plain = await fetch(`${url.replace("https", "http")}?token=t0ken`, { method: "POST", body: "x" });
  expect([plain.status, values()]).toEqual([403, []]);
});

test("a key that is not the certificate's is explained", async () => {
  const run = reading(httpSpout({ port: 0, tls: { ...certificate(), key: certificate().key } }));
  await expect(run.ended).rejects.toThrow('"tls.cert" and "tls.key" must be a certificate and its key');
});

test("the sink shows its certificate to its own server alone, and is never led away from TLS", async () => {
  const [server, client] = [certificate(), certificate()];
  const demanding = { ...loaded(server), requestCert: true, ca: readFileSync(client.cert) };
  const tls = { ca: server.cert, ...client };
  const [other, plain] = [await serving(undefined, demanding), await serving()];
  await sending({ url: other.url, tls }, [1]).ended;
  expect(other.requests).toHaveLength(1);
  const own = await serving(({ url }) => [307, { location: url === "/plain" ? plain.url : other.url }], demanding);
  const run = sending({ url: own.url, tls, giveUpAfter: "0s" }, [2]);
  await run.ended;
  expect([other.requests.length, run.dead().length]).toEqual([1, 1]);
  await expect(sending({ url: `${own.url}/plain`, tls }, [3]).ended).rejects.toThrow("never from HTTPS to HTTP");
  expect(plain.requests).toEqual([]);
});
