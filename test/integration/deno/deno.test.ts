import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { cliPath, denoPath, projectDir } from "../support/tools.ts";

function deno(...args) {
  // A runner that inherits these takes itself for a worker of this one.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("VITEST"));
  const env = { ...Object.fromEntries(inherited), NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1" };
  const { status, stdout, stderr } = spawnSync(denoPath, args, { cwd: projectDir, env, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  return { stdout, stderr };
}

test.each([
  [
    "[ci] the values, engine and Thrift suites, and children's values",
    ["values/", "engine/", "thrift/", "multilang/values"],
  ],
  ["the multilang suite", ["multilang/"]],
  ["the tests of signals, terminals and certificates", ["telemetry/consumers", "cli/replay", "cli/supervisor"]],
])("deno task test passes %s", { timeout: 600_000 }, (_, suites) => {
  const folders = suites.map((suite) => `test/${suite}`);
  const { stdout } = deno("task", "test", "--reporter=verbose", ...folders);
  for (const folder of folders) expect(stdout).toContain(`✓ ${folder}`);
});

test("the command runs a YAML topology", () => {
  expect(deno("run", "-A", cliPath, "run", "examples/yaml/topology.yaml").stderr).toContain("[5,25]");
});

test("[ci] it runs on two workers", () => {
  expect(deno("run", "-A", cliPath, "run", "examples/yaml/topology.yaml", "--workers", "2").stderr).toContain("[5,25]");
});

test("it packages a topology, and runs the jar", () => {
  const jar = join(scratchFolder(), "app.jar");
  deno("run", "-A", cliPath, "package", "examples/single-join/topology.yaml", "-o", jar);
  expect(deno("run", "-A", cliPath, "run", jar).stderr).toContain("finished cleanly");
});

test("[ci] deno task start builds the command and the pages, and counts a file's words", () => {
  const builtMs = () => statSync(join(projectDir, "dist/ui/web/licences.txt")).mtimeMs;
  const before = builtMs();
  expect(deno("task", "start", "LICENSE").stdout).toMatch(/^ +\d+ {2}#{40} {2}the$/m);
  expect(builtMs()).toBeGreaterThan(before);
});

test("deno task check accepts the source", () => {
  deno("task", "check");
});
