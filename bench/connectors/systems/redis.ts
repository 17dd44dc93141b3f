import { equal } from "node:assert/strict";
import { Redis } from "ioredis";
import { topology } from "shamal";
import { redisStoreBolt } from "shamal/connectors";
import { startServer } from "../../../scripts/server-process.ts";
import { recordSpout } from "../components.ts";
import { batchesOf } from "../meter.ts";
import type { Comparison, System } from "../system.ts";

const store: Comparison = {
  title: "Redis sink",
  records: 150_000,
  topology: ({ address, name }, meter) =>
    topology(name)
      .spout("records", recordSpout(meter))
      .bolt("sink", { from: "records" }, redisStoreBolt({ url: address, type: "list", key: name })),
  async bare({ address, name, records }, meter) {
    const client = new Redis(address);
    for (const batch of batchesOf(records, 1000)) {
      await client.pipeline(batch.map((record) => ["rpush", name, JSON.stringify(record)])).exec();
      for (const { id } of batch) meter.done(id);
    }
    client.disconnect();
  },
  async verify({ address, name, records }) {
    const client = new Redis(address);
    equal(await client.llen(name).finally(() => client.disconnect()), records);
  },
};

export default {
  tools: ["redis"],
  async start(folder) {
    const { port, kill } = await startServer("redis-server", folder, (port) => [
      ...["--bind", "127.0.0.1", "--port", port, "--save", "", "--appendonly", "yes"],
    ]);
    return { address: `redis://127.0.0.1:${port}`, stop: kill };
  },
  comparisons: [store],
} satisfies System;
