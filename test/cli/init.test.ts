import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkNewProject } from "./new-project.ts";
import { startShamal } from "./shamal.ts";

test.each(["python", "shell", "typescript"])("a new %s project runs, and has a test", checkNewProject);

test("a file that is in the way is named, and nothing is written", async () => {
  const init = startShamal("init p --lang python", { "p/split.py": "mine" });
  expect(await init.ended).toMatchObject({ status: 1, stderr: expect.stringContaining("already has split.py") });
  expect(readdirSync(join(init.cwd, "p"))).toEqual(["split.py"]);
});
