import { readFileSync } from "node:fs";
import { join } from "node:path";
import { kafkaBatchSpout, kafkaSink } from "shamal/connectors";
import { count, opaqueMap, transactionalMap, trident } from "shamal/trident";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../support/scratch-folder.ts";
import { kafka, launch, newTopic, numbered, range, sorted } from "./rig.ts";

const spoutOf = (options) => kafkaBatchSpout({ brokers: kafka.broker.address, follow: false, ...options });

/** Runs to the end of the topics, and gives the values of the rows. */
async function valuesOf(options, stateDir, config = {}) {
  const [topology, values] = [trident("values"), []];
  topology.newStream("in", spoutOf(options)).peek(({ value }) => values.push(value));
  const { ended, logs } = launch(topology, { stateDir, config });
  await ended;
  return Object.assign(sorted(values), { logs });
}

test.each([
  ["opaque [ci]", opaqueMap],
  ["transactional", transactionalMap],
])(
  "the %s spout counts exactly through failed commits and a second run, and the sink writes the counts",
  async (name, map) => {
    const [topics, topic, stateDir] = [await newTopic(3), await newTopic(), scratchFolder()];
    let commits = 0;
    const runOnce = () => {
      const topology = trident("counts");
      topology
        .newStream("in", spoutOf({ topics, kind: name.split(" ")[0], batchSize: 100, group: topics }))
        .parallelismHint(2)
        .map(["digit"], ({ value }) => [value.at(-1)])
        .groupBy("digit")
        .persistentAggregate("counts", map(), { count: count() })
        .newValuesStream()
        .sink(kafkaSink({ brokers: kafka.broker.address, topic, key: "digit", value: "count" }))
        .peek(({ digit }) => {
          if (digit === "0" && ++commits % 3 === 0) throw new Error("after the state was written");
        });
      return launch(topology, { stateDir, config: { "shamal.restart.backoff.ms": 1 } }).ended;
    };
    const counts = async () => Object.fromEntries((await kafka.java.read(topic)).map(({ key, value }) => [key, value]));
    for (const total of [2000, 4000]) {
      await kafka.java.send(topics, numbered(total - 2000, total, 3));
      await runOnce();
      expect(await counts()).toEqual(Object.fromEntries(range(0, 10).map((digit) => [digit, String(total / 10)])));
    }
    expect(commits).toBeGreaterThan(15);
    await expect.poll(async () => sorted(Object.values(await kafka.java.offsets(topics)))).toEqual([1333, 1333, 1334]);
  },
);

test("a batch leaves out aborted records, and sets aside those that it cannot decode", async () => {
  const [topics, folder] = [await newTopic(), scratchFolder()];
  const config = { "transactional.id": "trident" };
  await kafka.java.send(topics, numbered(100, 107), { config, begin: true, end: "abort" });
  await kafka.java.send(topics, [...numbered(0, 7), { value: "{" }], { config, begin: true, end: "commit" });
  await expect.poll(async () => (await kafka.java.read(topics)).length).toBe(8);
  const file = join(folder, "dead.jsonl");
  const values = await valuesOf({ topics, format: "json", batchSize: 3 }, folder, { "shamal.dead.letter.file": file });
  expect([...values]).toEqual(range(0, 7));
  expect(JSON.parse(readFileSync(file, "utf8")).values).toEqual(["{", { topic: topics, partition: 0, offset: 15 }]);
});

test('"latest" is pinned by the first run, a group gives the first offsets, and deleted records are reported', async () => {
  const [topics, stateDir] = [await newTopic(), scratchFolder()];
  const options = { topics, start: "latest", group: topics };
  await kafka.java.send(topics, numbered(0, 5));
  expect([...(await valuesOf({ topics, start: "latest" }, stateDir))]).toEqual([]);
  await kafka.java.send(topics, numbered(5, 10));
  expect([...(await valuesOf(options, stateDir))]).toEqual(range(5, 10));
  await kafka.java.send(topics, numbered(10, 15));
  expect([...(await valuesOf(options, scratchFolder()))]).toEqual(range(10, 15));

  await kafka.java.trim(topics, 13);
  const loss = `offsets 10 to 12 of ${topics}-0 were deleted before they were read`;
  await expect(valuesOf({ topics, outOfRange: "fail" }, stateDir)).rejects.toThrow(loss);
  const rest = await valuesOf({ topics }, stateDir);
  expect([...rest]).toEqual([13, 14]);
  expect(rest.logs).toContain(`${loss}. Going on from offset 13`);
});
