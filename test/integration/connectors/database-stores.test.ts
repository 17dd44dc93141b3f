import { describe, expect, test } from "vitest";
import { MONGODB_STORE } from "../../../src/connectors/mongodb/store.ts";
import { POSTGRESQL_STORE } from "../../../src/connectors/postgresql/store.ts";
import { connected, QUIET_TASK } from "../../connectors/support.ts";
import { stateStoreContract } from "../../state/store-contract.ts";
import { mapStateContract } from "../../trident/map-state-contract.ts";
import { countThroughKills } from "../trident/kill-rig.ts";
import { AWKWARD, startMongo, startPostgres } from "./database-servers.ts";

const NAME = { topology: "t", table: "a:b" };
const ROW = { partition: 7, key: '"a b"', value: "1.0" };
const STAMP = 1_800_000_000_000_001;

const SERVERS = {
  async postgresql() {
    const { sql, ...server } = await startPostgres();
    return {
      ...server,
      kind: POSTGRESQL_STORE,
      stored: () => sql("SELECT * FROM shamal_state WHERE partition >= 0"),
      expected: [["shamal:t:a%3Ab", 7, '"a b"', null, "1.0", STAMP, null]],
      setMarker: (value) => sql("UPDATE shamal_state SET value = $1 WHERE partition = -1 AND id = 'marker'", value),
      drop: () => sql("DROP TABLE shamal_state"),
    };
  },
  async mongodb() {
    const { db, ...server } = await startMongo("--setParameter", "ttlMonitorSleepSecs=1");
    const [rows, marker] = [db.collection("shamal_state"), "shamal:t:a%3Ab:-1:marker"];
    return {
      ...server,
      kind: MONGODB_STORE,
      stored: () => rows.find({ _id: { $ne: marker } }).toArray(),
      expected: [{ _id: 'shamal:t:a%3Ab:7:"a b"', value: "1.0", stamp: STAMP }],
      setMarker: (value) => rows.updateOne({ _id: marker }, { $set: { value } }),
      drop: () => rows.drop(),
    };
  },
};

describe.each(Object.entries(SERVERS))("%s", (type, start) => {
  /** Its server crashes during its second write. */
  async function crashingStore() {
    const { kind, url, restart } = await start();
    const store = await connected(kind, { url });
    let writes = 0;
    return {
      async open(name, task) {
        const table = await store.open(name, task);
        const write = table.write.bind(table);
        table.write = async (...args) => (await Promise.all([write(...args), ++writes === 2 && restart()]))[0];
        return table;
      },
    };
  }
  stateStoreContract(crashingStore);
  mapStateContract(type, crashingStore);

  test("the stored format stays as it is, expired rows are cleared out, and a newer format is refused", async () => {
    const { kind, url, stored, expected, setMarker } = await start();
    const store = await connected(kind, { url });
    const table = await store.open(NAME, QUIET_TASK);
    await table.write([{ ...ROW, key: '"brief"', expiresMs: Date.now() + 100 }], 1);
    await expect.poll(() => table.write([ROW], STAMP).then(stored), { timeout: 70_000 }).toEqual(expected);
    await setMarker("2 later");
    await expect(store.open(NAME, QUIET_TASK)).rejects.toThrow("has the format 2, and this Shamal reads 1");
  });

  test("many rows, and any name, key and value, are written, read and listed, by workers that start at once", async () => {
    const { kind, url } = await start();
    const [store] = await Promise.all([1, 2, 3].map(() => connected(kind, { url })));
    const unindexable = Array.from({ length: 400 }, () => crypto.randomUUID()).join();
    const table = await store.open({ topology: AWKWARD.join(), table: unindexable }, QUIET_TASK);
    const keys = [...AWKWARD, "\0", unindexable, "語".repeat(198), { $ne: null }, ...Array(20_000).keys()];
    const rows = keys.map((key, n) => ({ partition: n % 840, key: JSON.stringify(key), value: JSON.stringify([key]) }));
    expect(await table.write(rows, 1)).toBe(true);
    expect(await table.get(rows)).toEqual(rows);
    const listed = [];
    for await (const some of table.scan([...Array(420).keys()])) listed.push(...some.map(({ key }) => key));
    expect(listed.sort()).toEqual(rows.flatMap(({ partition, key }) => (partition < 420 ? [key] : [])).sort());
  });

  test("a table that is gone is never read as empty", async () => {
    const { kind, url, drop } = await start();
    const store = await connected(kind, { url });
    const table = await store.open(NAME, QUIET_TASK);
    await table.write([ROW], 1);
    await drop();
    await expect(table.get([ROW])).rejects.toThrow("is gone from");
    await expect(table.write([ROW], 2)).rejects.toThrow("is gone from");
    expect(await (await store.open(NAME, QUIET_TASK)).get([ROW])).toEqual([undefined]);
  });

  test.for(["transactional", "opaque"] as const)(
    "%s state counts exactly through 12 kills, and 2 crashes of the server",
    { timeout: 600_000 },
    async (kind) => {
      const { url, restart } = await start();
      const crashesBefore = new Set([3, 8]);
      const beforeKill = (kill: number) => crashesBefore.delete(kill) && restart();
      const { counted, expected } = await countThroughKills({
        spout: kind,
        state: kind,
        store: { type, url },
        kills: 12,
        beforeKill,
      });
      expect(counted).toEqual(expected);
    },
  );
});

test("a PostgreSQL that does not wait for its disk is warned of", async () => {
  const [{ url }, warnings] = [await startPostgres("--synchronous_commit=off"), []];
  await connected(POSTGRESQL_STORE, { url }, { ...QUIET_TASK.log, warn: (message) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringContaining("Set its synchronous_commit to on")]);
});
