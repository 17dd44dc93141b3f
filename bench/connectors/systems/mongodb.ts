import { equal } from "node:assert/strict";
import { type Collection, MongoClient } from "mongodb";
import { topology } from "shamal";
import { mongodbLookupBolt, mongodbUpsertBolt } from "shamal/connectors";
import { startMongoIn } from "../../../scripts/database-servers.ts";
import { recordSpout } from "../components.ts";
import { batchesOf } from "../meter.ts";
import type { Comparison, Job, System } from "../system.ts";

const LOOKUPS_AT_ONCE = 256;

async function inCollection<T>({ address, name }: Job, use: (collection: Collection<{ _id: number }>) => Promise<T>) {
  const client = new MongoClient(address, { w: 1, journal: true, maxPoolSize: 16 });
  return use(client.db().collection(name)).finally(() => client.close());
}

const optionsOf = ({ address, name }: Job) => ({ url: address, collection: name, key: { _id: "id" } });

const upsert: Comparison = {
  title: "MongoDB upsert",
  records: 24_000,
  topology: (job, meter) =>
    topology(job.name)
      .spout("records", recordSpout(meter))
      .bolt("sink", { from: "records" }, mongodbUpsertBolt(optionsOf(job))),
  bare: (job, meter) =>
    inCollection(job, async (collection) => {
      for (const batch of batchesOf(job.records, 1000)) {
        await collection.bulkWrite(
          batch.map(({ id, ...rest }) => ({
            updateOne: { filter: { _id: id }, update: { $set: rest }, upsert: true },
          })),
        );
        for (const { id } of batch) meter.done(id);
      }
    }),
  verify: (job) => inCollection(job, async (collection) => equal(await collection.countDocuments(), job.records)),
};

const lookup: Comparison = {
  title: "MongoDB lookup",
  records: 12_000,
  prepare: (job) =>
    inCollection(job, async (collection) => {
      await collection.insertMany(Array.from({ length: job.records }, (_, _id) => ({ _id, country: "Oman" })));
    }),
  topology: (job, meter) =>
    topology(job.name)
      .spout("records", recordSpout(meter))
      .bolt("lookup", { from: "records" }, mongodbLookupBolt({ ...optionsOf(job), keep: ["id"], fields: ["country"] })),
  bare: (job, meter) =>
    inCollection(job, async (collection) => {
      const find = (_id: number) => collection.findOne({ _id }, { projection: { country: 1 } });
      for (const batch of batchesOf(job.records, LOOKUPS_AT_ONCE)) {
        for (const found of await Promise.all(batch.map(({ id }) => find(id)))) meter.done(found?._id as number);
      }
    }),
};

export default {
  tools: ["mongodb"],
  async start(folder) {
    const { url, kill } = await startMongoIn(folder);
    return { address: url, stop: kill };
  },
  comparisons: [upsert, lookup],
} satisfies System;
