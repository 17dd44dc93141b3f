import process from "node:process";
import { expect, test } from "vitest";
import { startShamal } from "../../../cli/shamal.ts";
import { kafka, newTopic, numbered, range, read, readAll, sorted } from "./rig.ts";

test("[ci] tasks share the partitions, and the next run goes on from their commits", async () => {
  const topics = await newTopic(4);
  await kafka.java.send(topics, numbered(0, 2000, 4));
  const first = await readAll({ topics }, { parallelism: 2 });
  expect(sorted(first.values())).toEqual(range(0, 2000));
  expect(Object.keys(first.rows[0])).toEqual(["topic", "partition", "offset", "key", "value"]);
  expect(new Set(first.rows.map(({ task, partition }) => `${task} ${partition}`)).size).toBe(4);
  expect(new Set(first.rows.map(({ task }) => task)).size).toBe(2);
  expect(Object.values(await kafka.java.offsets(topics))).toEqual([500, 500, 500, 500]);

  await kafka.java.send(topics, numbered(2000, 2010, 4));
  expect(sorted((await readAll({ topics })).values())).toEqual(range(2000, 2010));
});

test("only the unbroken run of acks is committed, and reading stops at maxUncommitted", async () => {
  const topics = await newTopic();
  await kafka.java.send(topics, numbered(0, 1000));
  const held = [];
  const judge = ({ offset }, tuple, out) => (offset === 7 ? held.push(() => out.ack(tuple)) : out.ack(tuple));
  const reading = read({ topics, maxUncommitted: 100, logLagEvery: "50ms" }, { judge });
  await expect.poll(() => reading.rows.length).toBe(107);
  expect(await kafka.java.offsets(topics)).toEqual({ [`${topics}-0`]: 7 });
  await expect.poll(() => reading.logs).toContain("lags by 993 offsets in 1 partition");
  expect(reading.rows).toHaveLength(107);
  held[0]();
  await expect.poll(() => kafka.java.offsets(topics)).toEqual({ [`${topics}-0`]: 1000 });
  expect(reading.values().map(Number)).toEqual(range(0, 1000));
});

test("the UI gives the lag of each partition", async () => {
  const topics = await newTopic(2);
  await kafka.java.send(topics, numbered(0, 10, 2));
  const options = { brokers: kafka.broker.address, group: topics, topics, logLagEvery: "50ms" };
  const source = `
    import { bolt, topology } from "shamal";
    import { kafkaSpout } from "shamal/connectors";
    const holder = bolt({ create: () => ({ execute: (tuple, out) => void (tuple.get("value") !== "6" && out.ack(tuple)) }) });
    export default topology("lagging").spout("in", kafkaSpout(${JSON.stringify(options)})).bolt("holder", { from: "in" }, holder);`;
  const { output } = startShamal("run lagging.ts --ui -c ui.port=0", { "lagging.ts": source });
  await expect.poll(() => output.stderr).toContain("the UI is at");
  const url = `${/the UI is at (\S+)/.exec(output.stderr)[1]}/api/v1/topology/lagging/lag`;
  await expect
    .poll(async () => (await (await fetch(url)).json()).in?.spoutLagResult[topics])
    .toEqual({
      0: { consumerCommittedOffset: 3, logHeadOffset: 5, lag: 2 },
      1: { consumerCommittedOffset: 5, logHeadOffset: 5, lag: 0 },
    });
});

test("a failed record is replayed alone, and past the limit goes to errors", async () => {
  const topics = await newTopic();
  await kafka.java.send(topics, numbered(0, 3));
  const judge = ({ value }, tuple, out) => (value === "1" ? out.fail(tuple) : out.ack(tuple));
  const { values, errors } = await readAll({ topics, retry: { delay: "5ms", limit: 2 } }, { judge });
  expect(values()).toEqual(["0", "1", "2", "1", "1"]);
  expect(errors).toMatchObject([{ position: { topic: topics, partition: 0, offset: 1 } }]);
  expect(await kafka.java.offsets(topics)).toEqual({ [`${topics}-0`]: 3 });
});

test("at most once, a record is committed before it is emitted, and is not replayed", async () => {
  const topics = await newTopic();
  await kafka.java.send(topics, numbered(0, 5));
  const held = [];
  const judge = (_row, tuple, out) => held.push(() => out.fail(tuple));
  const reading = read({ topics, guarantee: "at-most-once", commitEvery: "1h" }, { judge });
  await expect.poll(() => held.length).toBe(5);
  expect(await kafka.java.offsets(topics)).toEqual({ [`${topics}-0`]: 5 });
  for (const fail of held) fail();
  await expect.poll(() => reading.errors.length).toBe(5);
  expect(reading.rows).toHaveLength(5);
});

test("[ci] aborted records and markers are stepped over, and an open transaction is waited for", async () => {
  const topics = await newTopic();
  const as = (id, values, how) =>
    kafka.java.send(
      topics,
      values.map((value) => ({ value })),
      { config: { "transactional.id": id }, ...how },
    );
  // Large enough that its marker comes in a later fetch.
  const large = range(0, 30).map(() => "aborted".padEnd(100_000));
  await as("a", ["aborted"], { begin: true });
  await as("b", ["1"], { begin: true });
  await as("a", large, { end: "abort" });
  await as("a", ["2"], { begin: true, end: "commit" });
  await as("a", ["aborted"], { begin: true, end: "abort" });
  await as("b", ["3"], { end: "commit" });
  await as("a", ["4"], { begin: true });
  await kafka.java.send(topics, [{ value: "5" }]);
  const reading = read({ topics, commitEvery: "50ms" });
  await expect.poll(() => kafka.java.offsets(topics)).toEqual({ [`${topics}-0`]: 39 });
  expect(reading.values()).toEqual(["1", "2", "3"]);
  await as("a", [], { end: "commit" });
  await expect.poll(() => kafka.java.offsets(topics)).toEqual({ [`${topics}-0`]: 42 });
  expect(reading.values()).toEqual(["1", "2", "3", "4", "5"]);
});

test("the gaps of a compacted topic are stepped over", async () => {
  const config = { "cleanup.policy": "compact", "segment.ms": 1, "min.cleanable.dirty.ratio": 0 };
  const topics = await newTopic(1, config);
  await kafka.java.send(
    topics,
    range(0, 500).map((n) => ({ key: n % 100 === 0 ? `${n}` : "same", value: `${n}` })),
  );
  // The cleaner leaves the last segment alone.
  await kafka.java.send(topics, [{ key: "last", value: "500", timestamp: Date.now() + 1000 }]);
  await expect.poll(async () => (await kafka.java.read(topics)).length, { interval: 200 }).toBe(7);
  const { rows } = await readAll({ topics, maxUncommitted: 60 });
  expect(rows.map(({ offset }) => offset)).toEqual([0, 100, 200, 300, 400, 499, 500]);
  expect(await kafka.java.offsets(topics)).toEqual({ [`${topics}-0`]: 501 });
});

test.each(["gzip", "snappy", "lz4", "zstd"])("it reads what Java compressed with %s, or says why not", async (type) => {
  const topics = await newTopic();
  const records = range(0, 5000).map((n) => ({ value: `${n} ${"dust ".repeat(20)}` }));
  await kafka.java.send(topics, records, {
    config: { "compression.type": type, "batch.size": 400_000, "linger.ms": 500 },
  });
  const reading = read({ topics, follow: false });
  if (type === "zstd" && !process.versions.zstd) {
    await expect(reading.ended).rejects.toThrow(
      `offset 0 of ${topics}-0: it is compressed with zstd, which needs Node`,
    );
  } else {
    await reading.ended;
    expect(reading.values()).toEqual(records.map(({ value }) => value));
  }
});

test("formats, headers and timestamps are decoded, and what cannot be goes to errors", async () => {
  const topics = await newTopic();
  await kafka.java.send(topics, [
    { key: [255], value: '{"n": 12345678901234567890}', timestamp: 5, headers: { a: "é", b: [255], c: null } },
    { value: "{oops" },
    { value: null, timestamp: 1_700_000_000_000 },
  ]);
  const fields = ["key", "value", "timestamp", "headers"];
  const json = await readAll({ topics, fields, format: "json", keyFormat: "bytes" });
  expect(json.rows).toEqual([
    {
      ...{ key: new Uint8Array([255]), value: { n: 12345678901234567890n }, timestamp: 5 },
      headers: { a: "é", b: { base64: "/w==" }, c: null },
    },
    { key: null, value: null, timestamp: 1_700_000_000_000, headers: {} },
  ]);
  const position = { topic: topics, partition: 0, offset: 1 };
  expect(json.errors).toEqual([{ record: "{oops", error: expect.stringContaining("not JSON"), position }]);

  const custom = await readAll({ topics, resume: false, format: (bytes) => bytes.length });
  expect(custom.values()).toEqual([5, null]);
  expect(custom.errors).toMatchObject([{ error: 'its key does not fit "keyFormat": it is not UTF-8 text' }]);
});

test("start and resume pick the first offset", async () => {
  const topics = await newTopic();
  await kafka.java.send(
    topics,
    range(0, 10).map((n) => ({ value: `${n}`, timestamp: Date.UTC(2020, 0, 1 + n) })),
  );
  const from = async (options) => sorted((await readAll({ topics, ...options })).values());
  expect(await from({ start: "latest" })).toEqual([]);
  await kafka.java.send(topics, numbered(10, 12));
  expect(await from({ start: "latest" })).toEqual([10, 11]);
  expect(await from({ start: "2020-01-08T01:00:00+01:00" })).toEqual([]);
  expect(await from({ start: "2020-01-08T01:00:00+01:00", resume: false })).toEqual(range(7, 12));
  expect(await from({ start: "2999-01-01T00:00:00Z", resume: false })).toEqual([]);
  expect(await from({ resume: false })).toEqual(range(0, 12));
});

test("new partitions and new topics that match are read from their beginning", async () => {
  await kafka.java.create("logs.b");
  await kafka.java.send("logs.b", [{ value: "before" }]);
  const options = { pattern: "logs\\.[a-z]", group: "logs", start: "latest", discoverEvery: "100ms" };
  const reading = read(options, { parallelism: 2 });
  await expect.poll(() => kafka.java.offsets("logs")).toEqual({ "logs.b-0": 1 });
  await kafka.java.grow("logs.b", 2);
  for (const topic of ["logs.a", "logs.other"]) await kafka.java.create(topic);
  const config = { "client.id": "knows of the new partition" };
  await kafka.java.send("logs.other", [{ value: "other" }]);
  await kafka.java.send("logs.a", [{ value: "0" }]);
  await kafka.java.send("logs.b", numbered(1, 3, 2), { config });
  await expect.poll(() => kafka.java.offsets("logs")).toEqual({ "logs.a-0": 1, "logs.b-0": 2, "logs.b-1": 1 });
  expect(new Set(reading.values())).toEqual(new Set(["0", "1", "2"]));
});

test("records that were deleted unread are reported, or stop the run", async () => {
  const topics = await newTopic();
  await kafka.java.send(topics, numbered(0, 5));
  await readAll({ topics });
  await kafka.java.send(topics, numbered(5, 10));
  await kafka.java.trim(topics, 8);
  const loss = `offsets 5 to 7 of ${topics}-0 were deleted before they were read`;
  await expect(read({ topics, outOfRange: "fail" }).ended).rejects.toThrow(`${loss}. To go on all the same`);
  const { values, logs } = await readAll({ topics });
  expect([values(), logs]).toEqual([["8", "9"], [`${loss}. Going on from offset 8`]]);
});

test("a missing topic is named and waited for, and is never created", async () => {
  await kafka.java.create("payments");
  const lack = 'there is no topic "paymnts", though there is "payments"';
  await expect(readAll({ topics: "paymnts" })).rejects.toThrow(lack);
  const reading = read({ topics: "paymnts", discoverEvery: "50ms" });
  await expect.poll(() => reading.logs).toEqual([`${lack}. Waiting for it`]);
  await kafka.java.create("paymnts");
  await kafka.java.send("paymnts", [{ value: "late" }]);
  await expect.poll(reading.values).toEqual(["late"]);
});
