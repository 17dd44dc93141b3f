import { expect, onTestFinished, test } from "vitest";
import { Broker } from "../../../../scripts/kafka/broker.ts";
import { spoutContract } from "../spout-contract.ts";
import { kafka, newTopic, range, read, sorted, write } from "./rig.ts";

async function restart(): Promise<void> {
  await kafka.broker.stop();
  await kafka.broker.resume();
}

spoutContract("kafka", async () => {
  const topics = await newTopic(3);
  const options = {
    brokers: kafka.broker.address,
    topics,
    group: topics,
    format: "json",
    retry: { maxDelay: "200ms" },
  };
  let sent = 0;
  return {
    spout: { builtin: "kafka", options, parallelism: 2 },
    send: (records) =>
      kafka.java.send(
        topics,
        records.map((value) => ({ value, partition: sent++ % 3 })),
      ),
    restart,
  };
});

/** Numbers, until `isOver`. */
async function* counting(state) {
  for (; !state.isOver; state.count++) {
    if (state.count % 50 === 0) await new Promise((resolve) => setTimeout(resolve, 10));
    yield { value: state.count };
  }
}

test.each([
  ["the broker is killed and started again", 1, () => ({ fault: restart })],
  [
    "a broker is killed, and another leads its partitions",
    2,
    async () => {
      const second = await Broker.start({ joining: kafka.broker });
      onTestFinished(() => second.remove());
      return { fault: () => second.stop() };
    },
  ],
])("a sink and a spout lose and repeat nothing when %s", async (_name, replicas, prepare) => {
  const { fault } = await prepare();
  const topic = `replicated${replicas}`;
  await kafka.java.create(topic, 4, {}, replicas);
  const state = { count: 0, isOver: false };
  const config = { "topology.message.timeout.secs": 120 };
  const writing = write(counting(state), { topic, key: "value", value: "value" }, config, ["value"]);
  const reading = read({ topics: topic });
  await expect.poll(() => reading.rows.length).toBeGreaterThan(1000);
  await fault();
  const atFault = state.count;
  await expect.poll(() => reading.rows.length, { timeout: 60_000 }).toBeGreaterThan(atFault + 1000);
  state.isOver = true;
  await writing.ended;
  await expect.poll(() => reading.rows.length).toBe(state.count);
  expect(sorted(reading.values())).toEqual(range(0, state.count));
  expect(writing.logs).toEqual(
    expect.arrayContaining([expect.stringMatching(/^cannot write to Kafka: .*Trying again/)]),
  );
  expect(writing.logs.at(-1)).toMatch(/^can write to Kafka again/);
});
