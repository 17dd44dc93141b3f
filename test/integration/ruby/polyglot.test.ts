import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMAND, start } from "../../cli/shamal.ts";
import { projectDir } from "../support/tools.ts";

test.each([true, false])("[ci] awkward values cross five languages unaltered, with batching %s", async (batching) => {
  const topology = join(projectDir, "examples/polyglot/topology.ts");
  const settings = ["--strict", "-c", `shamal.multilang.batching=${batching}`];
  const { status, stdout, stderr } = await start([...COMMAND, "run", topology, ...settings]).ended;
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/^(same [^\n]*\n){14}$/);
  expect(stdout).toContain("9007199254740993n");
});
