import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../../package.json";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { projectDir } from "../support/tools.ts";

const adapter = join(projectDir, "adapters/ruby");

function succeed([program, ...args], options = {}) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: adapter, encoding: "utf8", ...options });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

test("[ci] the adapter's own tests pass", () => {
  expect(succeed(["ruby", "-w", "test/storm_test.rb"])).toMatch(/^[1-9]\d* runs, .* 0 failures, 0 errors, 0 skips$/m);
});

test("the gem builds, installs and loads", () => {
  const folder = scratchFolder();
  const elsewhere = { cwd: folder, env: { ...process.env, GEM_HOME: join(folder, "gems") } };
  succeed(["gem", "build", "--output", join(folder, "built.gem")]);
  succeed(["gem", "install", "--local", "--no-document", "built.gem"], elsewhere);
  const script = 'require "storm"; puts Storm.method(:bolt).source_location[0]';
  expect(succeed(["ruby", "-e", script], elsewhere).trim()).toBe(
    join(folder, `gems/gems/shamal-storm-${manifest.version}/lib/storm.rb`),
  );
});
