// The other party, a client for the spout or a server for the sink, runs in the harness, and is the same for both contenders.
import { equal } from "node:assert/strict";
import { once } from "node:events";
import { Agent, createServer, type IncomingMessage, request } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { topology } from "shamal";
import { httpSink, httpSpout } from "shamal/connectors";
import { freePort } from "../../../test/support/free-port.ts";
import { recordSpout, tallyBolt } from "../components.ts";
import { batchesOf } from "../meter.ts";
import type { Comparison, Job, System } from "../system.ts";

const CONNECTIONS = 32;
const RETRY_MS = 20;

type Batch = readonly { readonly id: number }[];

const received = new Map<string | undefined, number>();

function portsOf({ address }: Job): { readonly spout: number; readonly server: number } {
  return JSON.parse(address);
}

function readBatch(message: IncomingMessage, use: (batch: Batch) => void): void {
  const chunks: Buffer[] = [];
  message.on("data", (chunk) => chunks.push(chunk));
  message.on("end", () => {
    const value = JSON.parse(Buffer.concat(chunks).toString());
    use(Array.isArray(value) ? value : [value]);
  });
}

/** Posts all of a job's records, each batch until it is taken. */
async function postAll(job: Job, port: number, size: number, onTaken: (batch: Batch) => void): Promise<void> {
  const [agent, batches] = [new Agent({ keepAlive: true }), batchesOf(job.records, size)];
  const headers = { "content-type": "application/json" };
  const options = { host: "127.0.0.1", port, path: `/${job.name}`, method: "POST", headers, agent };
  const isTaken = (batch: Batch) =>
    new Promise<boolean>((resolve) => {
      request(options, (response) => response.resume().on("end", () => resolve(response.statusCode === 200)))
        .on("error", () => resolve(false))
        .end(JSON.stringify(size === 1 ? batch[0] : batch));
    });
  const lane = async () => {
    for (const batch of batches) {
      // A contender that has failed must not keep the harness alive.
      while (!(await isTaken(batch))) await sleep(RETRY_MS, undefined, { ref: false });
      onTaken(batch);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, lane));
  agent.destroy();
}

function spoutWith(size: number, records: number): Comparison {
  let posting: Promise<void>;
  return {
    title: `HTTP spout, ${size} a request`,
    records,
    async prepare(job) {
      posting = postAll(job, portsOf(job).spout, size, () => {});
    },
    topology: (job, meter) =>
      topology(job.name)
        .spout("posts", httpSpout({ port: portsOf(job).spout }))
        .bolt("tally", { from: "posts" }, tallyBolt(meter)),
    async bare(job, meter) {
      const server = createServer((message, response) =>
        readBatch(message, (batch) => {
          for (const { id } of batch) meter.done(id);
          response.setHeader("content-type", "application/json").end(JSON.stringify({ acked: batch.length }));
          if (meter.isComplete) server.close();
        }),
      );
      await once(server.listen(portsOf(job).spout, "127.0.0.1"), "close");
    },
    verify: () => posting,
  };
}

function sinkWith(batchSize: number, records: number): Comparison {
  return {
    title: `HTTP sink, ${batchSize} a request`,
    records,
    topology(job, meter) {
      const url = `http://127.0.0.1:${portsOf(job).server}/${job.name}`;
      // As many records are under way as for the bare client.
      return topology(job.name, { config: { "topology.max.spout.pending": CONNECTIONS * batchSize } })
        .spout("records", recordSpout(meter))
        .bolt("sink", { from: "records" }, httpSink({ url, batchSize, concurrency: CONNECTIONS }));
    },
    bare: (job, meter) =>
      postAll(job, portsOf(job).server, batchSize, (batch) => {
        for (const { id } of batch) meter.done(id);
      }),
    verify: async ({ name }) => equal(received.get(`/${name}`), records),
  };
}

export default {
  tools: [],
  async start() {
    const server = createServer((message, response) =>
      readBatch(message, ({ length }) => {
        received.set(message.url, (received.get(message.url) ?? 0) + length);
        response.end();
      }),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    const ports = { spout: await freePort(), server: (server.address() as AddressInfo).port };
    return { address: JSON.stringify(ports), stop: async () => void server.close() };
  },
  comparisons: [spoutWith(1, 30_000), spoutWith(100, 600_000), sinkWith(1, 30_000), sinkWith(100, 600_000)],
} satisfies System;
