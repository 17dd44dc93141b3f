import { match } from "node:assert/strict";
import jackd, { type JackdClient } from "jackd";
import { topology } from "shamal";
import { beanstalkdSpout } from "shamal/connectors";
import { askBeanstalkd, putJobs, startBeanstalkd } from "../../../scripts/queues/beanstalkd.ts";
import { tallyBolt } from "../components.ts";
import { recordOf } from "../meter.ts";
import type { Comparison, System } from "../system.ts";

const PREFETCH = 100;

const spout: Comparison = {
  title: "beanstalkd spout",
  records: 20_000,
  prepare({ address, name, records }) {
    const bodies = Array.from({ length: records }, (_, id) => JSON.stringify(recordOf(id)));
    return putJobs(address, name, bodies);
  },
  topology: ({ address, name }, meter) =>
    topology(name)
      .spout("source", beanstalkdSpout({ url: address, tubes: [name], format: "json", prefetch: PREFETCH }))
      .bolt("tally", { from: "source" }, tallyBolt(meter)),
  async bare({ address, name }, meter) {
    const client = new (jackd as unknown as typeof JackdClient)();
    await client.connect({ host: "127.0.0.1", port: Number(new URL(address).port) });
    client.socket.setNoDelay();
    await client.watch(name);
    while (!meter.isComplete) {
      const ids: string[] = [];
      while (ids.length < PREFETCH && !meter.isComplete) {
        const { id, payload } = await client.reserve();
        meter.done(JSON.parse(String(payload)).id);
        ids.push(id);
      }
      await Promise.all(ids.map((id) => client.delete(id)));
    }
    await client.quit();
  },
  async verify({ address }) {
    const noJobs = /current-jobs-ready: 0\ncurrent-jobs-reserved: 0\ncurrent-jobs-delayed: 0\ncurrent-jobs-buried: 0\n/;
    match(await askBeanstalkd(address, "stats"), noJobs);
  },
};

export default {
  tools: ["beanstalkd"],
  async start(folder) {
    const { url, kill } = await startBeanstalkd(folder);
    return { address: url, stop: kill };
  },
  comparisons: [spout],
} satisfies System;
