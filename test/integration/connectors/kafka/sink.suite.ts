import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../support/scratch-folder.ts";
import { kafka, newTopic, range, write } from "./rig.ts";

const valuesIn = async (topic) => (await kafka.java.read(topic)).map(({ value }) => value);

test("[ci] keys go to the partitions that Java picks, in order", async () => {
  const [topic, witness] = [await newTopic(7), await newTopic(7)];
  const rows = range(0, 3000).map((n) => ({ key: "é".repeat(n % 3) + "k".repeat(n % 5) + (n % 211), value: `${n}` }));
  await write(rows, { topic, key: "key", value: "value" }).ended;
  await kafka.java.send(witness, rows);
  const contents = async (name) => (await kafka.java.read(name)).toSorted((a, b) => a.partition - b.partition);
  expect(await contents(topic)).toHaveLength(3000);
  expect(await contents(topic)).toEqual(await contents(witness));
});

test.each(["gzip", "snappy", "lz4"])(
  "Java reads what it compressed with %s, in batches past a megabyte",
  async (compression) => {
    const topic = await newTopic();
    const rows = range(0, 3000).map((n) => ({ value: `${n} ${"dust ".repeat(200)}` }));
    await write(rows, { topic, value: "value", compression }).ended;
    expect(await valuesIn(topic)).toEqual(rows.map(({ value }) => value));
  },
);

test("it writes whole tuples, JSON, bytes, tombstones and headers, to a topic that the broker creates", async () => {
  const rows = [{ n: 10n ** 20n }, new Uint8Array([104, 105]), null].map((value) => ({
    value,
    more: { a: "é", b: 1 },
  }));
  await write(rows, { topic: "created", value: "value", headers: "more", key: "key", requireKey: false }).ended;
  await write([{ a: 1, b: "x" }], { topic: "created" }).ended;
  const headers = { a: "é", b: "1" };
  expect(await kafka.java.read("created")).toMatchObject([
    { key: null, value: '{"n":100000000000000000000}', headers },
    { value: "hi", headers },
    { value: null, headers },
    { value: '{"a":1,"b":"x"}' },
  ]);
});

test("a tuple that cannot be written is set aside, and its neighbours arrive once", async () => {
  const [topic, other] = [await newTopic(1, { "max.message.bytes": 1000 }), await newTopic()];
  const compacted = await newTopic(1, { "cleanup.policy": "compact" });
  const odd = {
    100: { value: "x".repeat(2000) },
    200: { to: "no such/name" },
    300: { to: other },
    400: { to: compacted },
  };
  const rows = range(0, 500).map((n) => ({ to: null, value: `${n}`, ...odd[n] }));
  const file = join(scratchFolder(), "dead.jsonl");
  await write(rows, { topic, topicField: "to", value: "value" }, { "shamal.dead.letter.file": file }).ended;
  expect(await valuesIn(topic)).toEqual(range(0, 500).flatMap((n) => (n in odd ? [] : `${n}`)));
  expect(await valuesIn(other)).toEqual(["300"]);
  const errors = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).error);
  expect(errors.sort()).toEqual([
    expect.stringMatching(/^Kafka refused it: .*MESSAGE_TOO_LARGE/),
    expect.stringMatching(/^Kafka refused it: .*without key.*INVALID_RECORD/),
    expect.stringContaining('its topic, in the field "to", is "no such/name"'),
  ]);
});
