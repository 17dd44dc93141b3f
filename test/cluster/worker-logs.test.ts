import { existsSync, statSync, truncateSync, utimesSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { WorkerLogs } from "../../src/cluster/supervisor/worker-logs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

test("an overgrown log rolls over beneath its writer, and only a dead topology's old logs are removed", async () => {
  const logs = new WorkerLogs(scratchFolder(), { maxBytes: 1000, keptFiles: 1 });
  const ids = ["large", "quiet", "just killed", "../long dead"];
  const [writer] = ids.map((id) => logs.open(id, 6700));
  const [large, quiet, , dead] = ids.map((id) => logs.pathOf(id, 6700));
  truncateSync(large, 2000);
  for (const path of [quiet, dead]) for (const each of [path, dirname(path)]) utimesSync(each, 0, 0);
  await logs.tidy(new Set(["large", "quiet"]), 60_000);
  writeSync(writer, "more");
  expect([large, `${large}.1`].map((path) => statSync(path).size)).toEqual([4, 2000]);
  expect(ids.map((id) => existsSync(logs.pathOf(id, 6700)))).toEqual([true, true, true, false]);
});
