import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { SharedStore } from "../../src/cluster/state/shared-store.ts";
import { EmbeddedZooKeeper } from "../../src/cluster/store/embedded.ts";
import { LmdbStore } from "../../src/state/lmdb/lmdb-store.ts";
import { MemoryStore } from "../../src/state/memory-store.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { stateStoreContract } from "./store-contract.ts";

function lmdb() {
  const store = new LmdbStore({ folder: scratchFolder(), tenant: { id: randomUUID() } });
  onTestFinished(() => store.close());
  return store;
}

describe("memory", () => stateStoreContract(() => new MemoryStore()));
describe("lmdb", () => stateStoreContract(lmdb));
describe("coordination", () => stateStoreContract(() => new SharedStore(new EmbeddedZooKeeper().connect())));

test("lmdb gives back the room of expired rows", async () => {
  const store = lmdb();
  const table = await store.open({ topology: "t", table: "t" });
  const expiresMs = Date.now() + 50;
  await table.write(
    Array.from({ length: 3000 }, (_, key) => ({ partition: 0, key: `${key}`, value: "1", expiresMs })),
    1,
  );
  await expect.poll(() => store.database.records.getKeysCount()).toBe(0);
});

test("lmdb reads, lists and replaces a row above 16 MiB, which it does not copy", async () => {
  const table = await lmdb().open({ topology: "t", table: "t" });
  const row = { partition: 0, key: "1", value: `"${"v".repeat(17 * 2 ** 20)}"` };
  await table.write([row], 1);
  const found = await table.get([row]);
  for await (const rows of table.scan([0])) found.push(...rows);
  expect(found.map(({ value }) => value === row.value)).toEqual([true, true]);
  await table.write([{ ...row, value: "2" }], 2);
  expect(table.getNow(row).value).toBe("2");
});

test("the coordination store waits for ZooKeeper to return", async () => {
  const link = new EmbeddedZooKeeper().connect();
  const table = await new SharedStore(link).open({ topology: "t", table: "t" }, new AbortController());
  link.setConnected(false);
  const row = { partition: 0, key: "1", value: "2" };
  const written = table.write([row], 1);
  link.setConnected(true);
  expect([await written, await table.get([row])]).toEqual([true, [row]]);
});
