import { expect, test } from "vitest";
import { redisListSpout, redisPubSubSpout, redisStreamSpout } from "../../../src/connectors/index.ts";
import { eventually, reading } from "../../connectors/support.ts";
import { startRedis } from "./servers.ts";
import { spoutContract } from "./spout-contract.ts";

spoutContract("a Redis stream", async () => {
  const { url, client, restart } = await startRedis();
  return {
    spout: {
      builtin: "redis-stream",
      options: { url, stream: "s", group: "g", field: "m", format: "json" },
      parallelism: 2,
    },
    send: async (records) => void (await Promise.all(records.map((record) => client.xadd("s", "*", "m", record)))),
    restart,
  };
});

spoutContract("a Redis list", async () => {
  const { url, client, restart } = await startRedis();
  return {
    spout: { builtin: "redis-list", options: { url, list: "l", format: "json" }, parallelism: 2 },
    send: async (records) => void (await client.rpush("l", ...records)),
    restart,
  };
});

const BRIEF = { "topology.message.timeout.secs": 1 };

test("[ci] a stream spout takes over what a dead consumer left, and reports what was trimmed meanwhile", async () => {
  const { url, client } = await startRedis();
  for (const id of ["1-1", "2-1", "3-1"]) await client.xadd("s", id, "n", id, "2", "x");
  await client.xgroup("CREATE", "s", "g", "0");
  await client.xreadgroup("GROUP", "g", "dead", "COUNT", 2, "STREAMS", "s", ">");
  await client.xdel("s", "2-1");
  const run = reading(redisStreamSpout({ url, stream: "s", group: "g", reclaimAfter: "300ms" }));
  await eventually(() => expect(run.rows.map(([, id]) => id).sort()).toEqual(["1-1", "3-1"]));
  expect(run.rows).toContainEqual([{ n: "1-1", 2: "x" }, "1-1"]);
  await eventually(() =>
    expect(run.errors).toEqual([[null, expect.stringContaining("trimmed"), { stream: "s", id: "2-1" }]]),
  );
  await run.stop();
  expect((await client.xpending("s", "g"))[0]).toBe(0);
});

test("an entry that a living task holds is not taken over", async () => {
  const { url, client } = await startRedis();
  await client.xadd("s", "*", "m", "slow");
  const spout = redisStreamSpout({ url, stream: "s", group: "g", field: "m", reclaimAfter: "1500ms" });
  const config = { "topology.message.timeout.secs": 6 };
  const run = reading(spout, { parallelism: 2, config, verdictOf: () => "hold" });
  const claims = async () => Number(/cmdstat_xautoclaim:calls=(\d+)/.exec(await client.info("commandstats"))?.[1]);
  await eventually(async () => expect(await claims()).toBeGreaterThanOrEqual(8));
  await run.sees(["slow"]);
});

test("a stream spout can start at the end, rejects an entry without its field, and outlives its group", async () => {
  const { url, client } = await startRedis();
  await client.xadd("s", "*", "m", "old");
  const run = reading(redisStreamSpout({ url, stream: "s", group: "g", field: "m", start: "end" }));
  await eventually(async () => expect(await client.xinfo("GROUPS", "s")).toHaveLength(1));
  await client.xadd("s", "*", "other", Buffer.from([255]));
  await client.xadd("s", "*", "m", "new");
  await run.sees(["new"]);
  expect(run.errors).toMatchObject([[{ other: { base64: "/w==" } }, 'it has no field "m"', { stream: "s" }]]);
  await client.flushall();
  await client.xadd("s", "*", "m", "after");
  await run.sees(["new", "after"]);
  await run.hasLogged('warn: the group "g" is gone');
});

test("[ci] a list spout tells equal items apart, and fewer tasks find what more had taken", async () => {
  const { url, client } = await startRedis();
  await client.rpush("l", "same", "same", "other");
  let seen = 0;
  const verdictOf = () => (seen++ === 0 ? "hold" : "ack");
  const config = { "topology.enable.message.timeouts": false, ...BRIEF };
  const first = reading(redisListSpout({ url, list: "l" }), { parallelism: 3, config, verdictOf });
  await first.sees(["same", "same", "other"]);
  await first.stop();
  await client.hset("l:taken:t:source", "1 2 1-a 1", "of the third task");
  const second = reading(redisListSpout({ url, list: "l" }));
  await eventually(() => expect(second.rows.flat().sort()).toEqual(["of the third task", "same"]));
  await second.stop();
  expect(await client.keys("*")).toEqual([]);
});

test("a list spout takes no more than the topology has room for, from the end that it is told", async () => {
  const { url, client } = await startRedis();
  await client.lpush("l", ...Array.from({ length: 5000 }, (_, index) => index));
  const config = { "topology.max.spout.pending": 3, "topology.enable.message.timeouts": false, ...BRIEF };
  const run = reading(redisListSpout({ url, list: "l", from: "right", format: "json" }), {
    config,
    verdictOf: () => "hold",
  });
  await run.sees([0, 1, 2]);
  await run.stop();
  expect(await client.llen("l")).toBe(4997);
});

test("a key of another type stops the run, by name", async () => {
  const { url, client } = await startRedis();
  await client.set("k", "text");
  await expect(reading(redisListSpout({ url, list: "k" })).ended).rejects.toThrow(
    /the list "k" in Redis at .*WRONGTYPE/,
  );
  await expect(reading(redisStreamSpout({ url, stream: "k", group: "g" })).ended).rejects.toThrow(
    /stream "k".*WRONGTYPE/,
  );
});

test("[ci] a pub/sub spout replays what fails, and subscribes again after a restart of the server", async () => {
  const { url, client, restart } = await startRedis();
  let failures = 2;
  const spout = redisPubSubSpout({ url, channels: ["a"], patterns: ["b.*"], format: "json" });
  const run = reading(spout, { parallelism: 2, verdictOf: () => (failures-- > 0 ? "fail" : "ack") });
  const subscribed = () => eventually(async () => expect(await client.pubsub("NUMPAT")).toBe(1));
  await subscribed();
  expect(await client.publish("a", "1")).toBe(1);
  await client.publish("a", "{");
  await run.sees([1]);
  await restart();
  await subscribed();
  await client.publish("b.c", "2");
  await run.sees([1, 2]);
  expect(run.rows[1]).toEqual([2, "b.c"]);
  expect(run.errors).toMatchObject([["{", expect.stringContaining("not JSON"), { channel: "a" }]]);
  await run.hasLogged("What is published until it is back is not received");
});

test("messages wait at the server while a pub/sub spout has no room, and then all arrive", async () => {
  const { url, client } = await startRedis(() => ["--client-output-buffer-limit", "pubsub 0 0 0"]);
  let isStuck = true;
  const config = { "topology.max.spout.pending": 1, ...BRIEF };
  const spout = redisPubSubSpout({ url, channels: ["a"], format: (bytes) => bytes.length });
  const run = reading(spout, { config, verdictOf: () => (isStuck ? "hold" : "ack") });
  await eventually(async () => expect(await client.publish("a", "")).toBe(1));
  for (let count = 0; count < 40; count++) await client.publish("a", Buffer.alloc(2 ** 20));
  expect(Number(/omem=(\d+)/.exec(String(await client.client("LIST", "TYPE", "PUBSUB")))?.[1])).toBeGreaterThan(
    2 ** 23,
  );
  isStuck = false;
  await eventually(() => expect(new Set(run.rows.filter(([size]) => size > 0)).size).toBeGreaterThanOrEqual(40));
});
