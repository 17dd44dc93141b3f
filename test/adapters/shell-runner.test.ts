import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../cli/shamal.ts";

test("the shell adapter passes its own tests", async () => {
  const { status, stdout } = await start(["bash", join(import.meta.dirname, "../../adapters/shell/tests/run.sh")])
    .ended;
  expect(status, stdout).toBe(0);
});
