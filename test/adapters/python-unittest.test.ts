import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../cli/shamal.ts";
import { python } from "../support/child-rig.ts";

test("the Python adapter passes its own tests", async () => {
  const tests = join(import.meta.dirname, "../../adapters/python/tests");
  const { status, stderr } = await start([python, "-m", "unittest", "discover", "-s", tests]).ended;
  expect(status, stderr).toBe(0);
  expect(stderr).toMatch(/^Ran [1-9]\d* tests/m);
});
