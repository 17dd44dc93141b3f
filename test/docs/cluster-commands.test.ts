// The manual's shell blocks that need a cluster, typed as they stand at `shamal dev-cluster`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { blocks } from "./blocks.ts";
import { commands, terminal } from "./terminal.ts";

const named = (name) => `
name: ${name}
spouts: [{ id: words, builtin: test-words }]
bolts: [{ id: split, builtin: log, numTasks: 8 }]
streams: [{ from: words, to: split }]`;

test("a topology is submitted, read, replaced, rebalanced and killed", { timeout: 120_000 }, async () => {
  const { cwd, type, leave } = await terminal({ "topology.yaml": named("word-count") });
  await leave(commands("operations")[0], "this Nimbus leads");
  const [submit, replace] = commands("cluster");
  await type(submit);
  const [follow, search] = commands("logs");
  (await leave(follow, /\[split:\d+\] source: words/)).child.kill();
  await type(search);
  await type(replace);
  expect(await type(blocks("nimbus-commands", "sh")[0])).toMatch(/word-count +ACTIVE/);

  for (const index of [0, 1]) {
    writeFileSync(join(cwd, "topology.yaml"), named(`deployed-${index}`));
    await type(blocks("deploying", "sh")[index]);
  }
  expect(await type("shamal list")).toMatch(/deployed-0.*deployed-1/s);
});
