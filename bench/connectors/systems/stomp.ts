// Messages in ActiveMQ's memory. With persistent ones, both contenders would only wait for its disk, once a message.
import { equal } from "node:assert/strict";
import { topology } from "shamal";
import { stompSink, stompSpout } from "shamal/connectors";
import { STOMP_LOGIN, startActiveMq, stockStompClient } from "../../../scripts/queues/activemq.ts";
import { recordSpout, tallyBolt } from "../components.ts";
import { batchesOf, type Meter } from "../meter.ts";
import type { Comparison, Job, System } from "../system.ts";

const PREFETCH = 1000;
const BATCH_SIZE = 500;
const END = "end";

const queueOf = ({ name }: Job) => `/queue/open.${name}`;
const optionsOf = (job: Job) => ({ url: job.address, ...STOMP_LOGIN, destination: queueOf(job) });

async function publish(job: Job, meter?: Meter): Promise<void> {
  const { send, close } = await stockStompClient(job.address);
  for (const batch of batchesOf(job.records, BATCH_SIZE)) {
    await Promise.all(batch.map((record) => send(queueOf(job), JSON.stringify(record), { persistent: "false" })));
    for (const { id } of batch) meter?.done(id);
  }
  await close();
}

/** Empties the queue, up to a message that marks its end. */
async function countOf(job: Job): Promise<number> {
  const { client, send, close } = await stockStompClient(job.address);
  await send(queueOf(job), END, { persistent: "false" });
  let count = 0;
  await new Promise<void>((resolve) =>
    client.subscribe(queueOf(job), ({ body }) => (body === END ? resolve() : count++)),
  );
  await close();
  return count;
}

const spout: Comparison = {
  title: "STOMP spout",
  records: 20_000,
  prepare: publish,
  topology: (job, meter) =>
    topology(job.name)
      .spout("source", stompSpout({ ...optionsOf(job), format: "json", prefetch: PREFETCH }))
      .bolt("tally", { from: "source" }, tallyBolt(meter)),
  async bare(job, meter) {
    const { client, close } = await stockStompClient(job.address);
    const headers = { ack: "client-individual", "activemq.prefetchSize": String(PREFETCH) };
    await new Promise<void>((resolve) => {
      client.subscribe(
        queueOf(job),
        (message) => {
          meter.done(JSON.parse(message.body).id);
          message.ack();
          if (meter.isComplete) resolve();
        },
        headers,
      );
    });
    await close();
  },
  verify: async (job) => equal(await countOf(job), 0),
};

const sink: Comparison = {
  title: "STOMP sink",
  records: 20_000,
  topology: (job, meter) =>
    topology(job.name)
      .spout("records", recordSpout(meter))
      .bolt("sink", { from: "records" }, stompSink({ ...optionsOf(job), persistent: false, batchSize: BATCH_SIZE })),
  bare: publish,
  verify: async (job) => equal(await countOf(job), job.records),
};

export default {
  tools: ["activemq"],
  async start(folder) {
    const { url, kill } = await startActiveMq(folder);
    return { address: url, stop: kill };
  },
  comparisons: [spout, sink],
} satisfies System;
