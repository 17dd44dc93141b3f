// Persistent messages in a durable classic queue.
import { equal } from "node:assert/strict";
import { Buffer } from "node:buffer";
import { type ConfirmChannel, connect } from "amqplib";
import { topology } from "shamal";
import { amqpSink, amqpSpout } from "shamal/connectors";
import { startRabbit } from "../../../scripts/queues/rabbitmq.ts";
import { recordSpout, tallyBolt } from "../components.ts";
import { batchesOf, type Meter } from "../meter.ts";
import type { Comparison, Job, System } from "../system.ts";

const PREFETCH = 1000;
const BATCH_SIZE = 500;

async function onChannel<T>({ address }: Job, use: (channel: ConfirmChannel) => Promise<T>): Promise<T> {
  const connection = await connect(address, { noDelay: true });
  const channel = await connection.createConfirmChannel();
  const result = await use(channel);
  await channel.close();
  await connection.close();
  return result;
}

const declare = (job: Job) => onChannel(job, async (channel) => void (await channel.assertQueue(job.name)));

const publish = (job: Job, meter?: Meter) =>
  onChannel(job, async (channel) => {
    for (const batch of batchesOf(job.records, BATCH_SIZE)) {
      for (const record of batch)
        channel.sendToQueue(job.name, Buffer.from(JSON.stringify(record)), { persistent: true, mandatory: true });
      await channel.waitForConfirms();
      for (const { id } of batch) meter?.done(id);
    }
  });

const deleteCounting = (job: Job) =>
  onChannel(job, async (channel) => (await channel.deleteQueue(job.name)).messageCount);

const spout: Comparison = {
  title: "AMQP spout",
  records: 30_000,
  prepare: (job) => declare(job).then(() => publish(job)),
  topology: ({ address, name }, meter) =>
    topology(name)
      .spout("source", amqpSpout({ url: address, queue: name, format: "json", prefetch: PREFETCH }))
      .bolt("tally", { from: "source" }, tallyBolt(meter)),
  bare: (job, meter) =>
    onChannel(job, async (channel) => {
      await channel.prefetch(PREFETCH);
      await new Promise<void>((resolve) => {
        void channel.consume(job.name, (message) => {
          if (!message) return;
          meter.done(JSON.parse(message.content.toString()).id);
          channel.ack(message);
          if (meter.isComplete) resolve();
        });
      });
    }),
  verify: async (job) => equal(await deleteCounting(job), 0),
};

const sink: Comparison = {
  title: "AMQP sink",
  records: 20_000,
  prepare: declare,
  topology: ({ address, name }, meter) =>
    topology(name)
      .spout("records", recordSpout(meter))
      .bolt("sink", { from: "records" }, amqpSink({ url: address, routingKey: name, batchSize: BATCH_SIZE })),
  bare: publish,
  verify: async (job) => equal(await deleteCounting(job), job.records),
};

export default {
  tools: ["rabbitmq"],
  async start(folder) {
    const { url, stop } = await startRabbit(folder);
    return { address: url, stop };
  },
  comparisons: [spout, sink],
} satisfies System;
