import { describe, expect, test } from "vitest";
import { MEMCACHED_STORE } from "../../../src/connectors/memcached/store.ts";
import { REDIS_STORE } from "../../../src/connectors/redis/store.ts";
import { connected, QUIET_TASK } from "../../connectors/support.ts";
import { stateStoreContract } from "../../state/store-contract.ts";
import { mapStateContract } from "../../trident/map-state-contract.ts";
import { startMemcached, startRedis } from "./servers.ts";

const NAME = { topology: "t", table: "a:b" };
const ROW = { partition: 7, key: '"a b"', value: "1.0" };

const SERVERS = {
  async Redis(isLossy = false) {
    const { url, client, restart } = await startRedis(() =>
      isLossy ? ["--appendonly", "no", "--maxmemory-policy", "allkeys-lru"] : [],
    );
    const set = (key, value) => client.set(key, value);
    return {
      kind: REDIS_STORE,
      options: { url },
      restart,
      set,
      storedRow: () => client.hget("shamal:t:a%3Ab:7", '"a b"'),
    };
  },
  async memcached(isLossy = false) {
    const { servers, ask, restart } = await startMemcached(...(isLossy ? [] : ["-M"]));
    const set = (key, value) => ask(`set ${key.replace("%", "%25")} 0 0 ${value.length}\r\n${value}`);
    const storedRow = async () => (await ask('get shamal:t:a%253Ab:7:"a%20b"')).split("\r\n")[1];
    return { kind: MEMCACHED_STORE, options: { servers }, restart, set, storedRow };
  },
};

describe.each(Object.entries(SERVERS))("%s", (name, start) => {
  const connect = async () => {
    const { kind, options } = await start();
    return connected(kind, options);
  };
  stateStoreContract(connect, "[ci] ");
  mapStateContract(name, connect);

  test("the stored format stays as it is, and a newer one is refused", async () => {
    const { kind, options, set, storedRow } = await start();
    const store = await connected(kind, options);
    await (await store.open(NAME, QUIET_TASK)).write([ROW], 1_800_000_000_000_001);
    expect(await storedRow()).toBe("1800000000000001 - 1.0");
    await set("shamal:t:a%3Ab", "2 later");
    await expect(store.open(NAME, QUIET_TASK)).rejects.toThrow("has the format 2, and this Shamal reads 1");
  });

  test("many rows are written and read at once", async () => {
    const { kind, options } = await start();
    const table = await (await connected(kind, options)).open(NAME, QUIET_TASK);
    const rows = Array.from({ length: 20_000 }, (_, n) => ({ partition: n % 3, key: `${n}`, value: `${-n}` }));
    expect(await table.write(rows, 1)).toBe(true);
    expect((await table.get(rows)).map((row) => row?.value)).toEqual(rows.map(({ value }) => value));
  });

  test("a server that can lose state is warned of, and one that has lost it is never read as empty", async () => {
    const warnings = [];
    const log = { ...QUIET_TASK.log, warn: (message) => warnings.push(message) };
    const safe = await start();
    await connected(safe.kind, safe.options, log);
    expect(warnings).toEqual([]);
    const { kind, options, restart } = await start(true);
    const table = await (await connected(kind, options, log)).open(NAME, QUIET_TASK);
    expect(warnings.join()).toContain("evict");
    await table.write([ROW], 1);
    await restart();
    await expect(table.get([ROW])).rejects.toThrow("is gone from");
    await expect(table.write([ROW], 2)).rejects.toThrow("is gone from");
  });
});

test("Redis: a table outlives a restart, and rows that have expired are cleared out", async () => {
  const { url, client, restart } = await startRedis();
  const table = await (await connected(REDIS_STORE, { url })).open(NAME, QUIET_TASK);
  await table.write([ROW, { ...ROW, key: '"brief"', expiresMs: Date.now() + 100 }], 1);
  await restart();
  expect(await table.get([ROW])).toEqual([ROW]);
  await expect.poll(() => table.write([ROW], 1).then(() => client.hkeys("shamal:t:a%3Ab:7"))).toEqual([ROW.key]);
  expect(await client.exists("shamal:t:a%3Ab:expiries")).toBe(0);
});

test("memcached: a table may span servers", async () => {
  const servers = [(await startMemcached()).servers, (await startMemcached()).servers];
  const open = async (list) => (await connected(MEMCACHED_STORE, { servers: list })).open(NAME, QUIET_TASK);
  const rows = Array.from({ length: 100 }, (_, n) => ({ partition: n, key: `${n}`, value: `${n}` }));
  await (await open(servers)).write(rows, 1);
  expect(await (await open(servers.toReversed())).get(rows)).toEqual(rows);
});

test("memcached: a full server that may not evict makes a write wait, and keeps every row", async () => {
  const { servers, ask } = await startMemcached("-M", "-m", "4");
  const warnings = [];
  const task = { ...QUIET_TASK, log: { ...QUIET_TASK.log, warn: (message) => warnings.push(message) } };
  const table = await (await connected(MEMCACHED_STORE, { servers })).open(NAME, task);
  const rows = Array.from({ length: 800 }, (_, n) => ({ partition: 0, key: `${n}`, value: `"${"v".repeat(10_000)}"` }));
  const writing = table.write(rows, 1);
  await expect.poll(() => warnings.join()).toContain("out of memory");
  await ask("cache_memlimit 64");
  expect(await writing).toBe(true);
  expect(await table.get(rows)).toEqual(rows);
});
