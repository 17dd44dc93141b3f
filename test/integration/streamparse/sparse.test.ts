import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { PROJECT, RESULTS, shellWithoutJava } from "./project.ts";

const PATIENTLY = { timeout: 60_000 };

async function shellWithStandIns() {
  const shell = shellWithoutJava();
  expect((await shell.shamal("stand-ins .", shell.bin).ended).status).toBe(0);
  return shell;
}

test("[ci] sparse quickstart, then sparse run or shamal run, counts words with no java on PATH", async () => {
  const { run, shamal } = await shellWithStandIns();
  const folder = scratchFolder();
  expect((await run(["sh", "-c", "command -v java"], folder).ended).stdout).toBe("");
  expect((await run(["sparse", "quickstart", "wordcount"], folder).ended).status).toBe(0);

  for (const begin of [(cwd) => run(["sparse", "run"], cwd), (cwd) => shamal("run topologies/wordcount.py", cwd)]) {
    const running = begin(join(folder, "wordcount"));
    try {
      await expect.poll(() => running.output.stderr, PATIENTLY).toMatch(/count_bolt.*counted \[[\d,]+\] words/);
    } finally {
      running.signalGroup("SIGINT");
    }
    expect((await running.ended).stderr).toMatch("wordcount finished cleanly");
  }
});

test("sparse run takes streams, direct groupings, ticks and -o, and --time is in seconds", async () => {
  const { run } = await shellWithStandIns();
  const options = ["-o", "c=given", "-o", "shamal.use.adapters=true"];
  const { status, stderr } = await run(["sparse", "run", "--time", "2", ...options], PROJECT).ended;
  expect(status, stderr).toBe(0);
  for (const result of RESULTS) expect(stderr).toMatch(result);
  expect(stderr).not.toMatch(/--use-adapters|WARN|ERROR|warning:/);
});
