import { once } from "node:events";
import { expect, test } from "vitest";
import { LmdbStore } from "../../src/state/lmdb/lmdb-store.ts";
import { RUNTIME, start } from "../cli/shamal.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const BUILT = new URL("../../dist/state/lmdb/lmdb-store.js", import.meta.url);

function exitAfter(step: string) {
  const script = `import { LmdbStore } from ${JSON.stringify(BUILT)};
    const table = await new LmdbStore({ folder: "state", tenant: { id: "a" } }).open({ topology: "t", table: "t" });
    const written = table.write([{ partition: 0, key: "1", value: "1" }], 1);
    await ${step};
    process.exit(3);`;
  // Deno looks in node_modules folders only if the script's project has a package.json.
  return once(start([...RUNTIME, "exit.mjs"], { "exit.mjs": script, "package.json": "{}" }).child, "exit");
}

test("a process that exits during a write ends, and does not keep the folder locked", { timeout: 20_000 }, async () => {
  expect(await exitAfter("new Promise(setImmediate)")).toEqual([null, "SIGKILL"]);
  expect(await exitAfter("written")).toEqual([3, null]);
});

test("a table that outlives its store is refused from the moment that the database closes", async () => {
  const store = new LmdbStore({ folder: scratchFolder(), tenant: { id: "a" } });
  const table = await store.open({ topology: "t", table: "late" });
  const closed = store.database.close();
  await expect(table.get([{ partition: 0, key: "1" }])).rejects.toThrow("the state folder has been closed");
  await expect(table.write([{ partition: 0, key: "1", value: "1" }], 1)).rejects.toThrow("has been closed");
  await Promise.all([closed, store.close()]);
});
