import { join } from "node:path";
import { run } from "shamal";
import { expect, test } from "vitest";

test("the YAML example logs each square and ends by itself", async () => {
  const logs = [];
  const summary = await run(join(import.meta.dirname, "../../examples/yaml/topology.yaml"), {
    log: (record) => logs.push(record),
  });
  const tuples = logs.filter(({ component }) => component === "log").map(({ message }) => message.split(", ").at(-1));
  expect(tuples.sort()).toEqual(["[1,1]", "[2,4]", "[3,9]", "[4,16]", "[5,25]"]);
  expect(summary.clean).toBe(true);
});
