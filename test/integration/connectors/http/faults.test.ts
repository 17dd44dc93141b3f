import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { chunksOf } from "../../../../src/connectors/shared/chunks.ts";
import { sending, serving } from "../../../connectors/http/support.ts";
import { eventually } from "../../../connectors/support.ts";
import { freePort } from "../../../support/free-port.ts";
import { spoutContract } from "../spout-contract.ts";

const RETRY_MS = 100;

// Here the source is the sender, which keeps its records until they are answered for.
spoutContract("posts from a client that retries", async () => {
  const port = await freePort();
  const underWay = new Set<AbortController>();
  let isClosed = false;
  const deliver = async (records) => {
    const request = { method: "POST", body: records.join("\n"), headers: { "content-type": "application/x-ndjson" } };
    while (!isClosed) {
      const attempt = new AbortController();
      underWay.add(attempt);
      const status = await fetch(`http://127.0.0.1:${port}`, { ...request, signal: attempt.signal })
        .then(async (response) => (await response.text()) && response.status)
        .catch(() => 503);
      underWay.delete(attempt);
      if (status !== 503) return;
      await sleep(RETRY_MS);
    }
  };
  return {
    spout: { builtin: "http", options: { port } },
    send: (records) => void chunksOf(records, 50).map(deliver),
    restart() {
      for (const attempt of underWay) attempt.abort();
    },
    close: () => (isClosed = true),
  };
});

test.each([1, 20])("the sink loses nothing through a restart of its server, with batchSize %i", async (batchSize) => {
  const [count, taken] = [3000, new Set()];
  let hasStopped = false;
  const server = await serving(({ body }) => {
    if (taken.size >= 1000 && !hasStopped) {
      hasStopped = true;
      return server.stop();
    }
    for (const n of [JSON.parse(body)].flat()) taken.add(n);
    return [200];
  });
  const run = sending({ url: server.url, value: "v", batchSize }, [...Array(count).keys()]);
  await run.hasLogged("cannot send to");
  await expect(fetch(server.url)).rejects.toThrow();
  await server.start();
  expect(await run.ended).toMatchObject({ clean: true });
  expect([taken.size, run.dead()]).toEqual([count, []]);
  await eventually(() => expect(run.logs.join("\n")).toMatch(/can send to \S+ again/));
});

test("a sink whose server is not there stops the run after connectTimeout", async () => {
  const run = sending({ url: `http://127.0.0.1:${await freePort()}`, connectTimeout: "100ms" }, [1]);
  await expect(run.ended).rejects.toThrow(/cannot connect to http:.*ECONNREFUSED/);
});
