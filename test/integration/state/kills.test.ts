import process from "node:process";
import { expect, test } from "vitest";
import { Random } from "../../../src/engine/random.ts";
import { COMMAND, start, startShamal } from "../../cli/shamal.ts";
import { Counter, descendants } from "./counter.ts";

const [CHILD, WORKER] = [/count\.py/, /worker-main/];
const SLOW = { timeout: 90_000, interval: 50 };

async function stopCleanly(run) {
  run.child.kill("SIGINT");
  const { status, stderr } = await run.ended;
  expect(status, stderr).toBe(0);
}

test.each([
  ["[ci] six", 6],
  ["thirty", 30],
])(
  "%s SIGKILLs leave no count below the truth, and clean stops leave them exact",
  { timeout: 600_000 },
  async (_, kills) => {
    const [counter, random] = [new Counter(), new Random([kills])];
    const launch = () => startShamal("run topology.yaml", counter.folder);
    counter.declare(2, 2);
    let run = launch();
    let midFlow = 0;
    for (let kill = 0; kill < kills; kill++) {
      const words = counter.feed(5000);
      const awaited = words[random.below(words.length)];
      await expect.poll(async () => (await counter.counts()).has(awaited), { ...SLOW, interval: 5 }).toBe(true);
      counter.feed(5000);
      const victims = [CHILD, WORKER, undefined][kill % 3];
      const pids = descendants(run.child.pid, victims ?? WORKER);
      for (const pid of victims ? [pids[random.below(pids.length)]] : [run.child.pid, ...pids]) {
        try {
          process.kill(pid, "SIGKILL");
        } catch {
          // A worker may follow its leader first.
        }
      }
      if ((await counter.short()) > 0) midFlow++;
      if (victims === undefined) run = await run.ended.then(launch);
    }
    await expect.poll(() => counter.short(), SLOW).toBe(0);
    expect(midFlow).toBeGreaterThan(kills / 2);
    const last = counter.feed(1);
    await expect.poll(async () => (await counter.counts()).get(last[0]), SLOW).toBe(3);
    await stopCleanly(run);

    const before = await counter.counts();
    for (const [round, [parallelism, workers]] of [
      [3, 2],
      [1, 1],
      [5, 3],
    ].entries()) {
      counter.declare(parallelism, workers);
      run = launch();
      counter.repeat(counter.words);
      const awaited = counter.words[round === 2 ? counter.words.length - 1 : 0];
      await expect.poll(async () => (await counter.counts()).get(awaited), SLOW).toBe(before.get(awaited) + round + 1);
      await stopCleanly(run);
    }
    const after = await counter.counts();
    expect(counter.words.filter((word) => after.get(word) !== before.get(word) + 3)).toEqual([]);
  },
);

test("[ci] a full disk stops the run with a clear error, and nothing is lost once there is room", async () => {
  const counter = new Counter();
  counter.declare(2, 1);
  counter.feed(40_000);
  // The state is copied out, since the small disk ends with its namespace.
  const script = `mkdir small; mount -t tmpfs -o size=17m tmpfs small; "$@" run topology.yaml --state-dir small/state
    status=$?; cp -r small/state roomy; exit $status`;
  const full = await start(
    ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "-", ...COMMAND],
    counter.folder,
  ).ended;
  expect(full.status, full.stderr).toBe(1);
  expect(full.stderr).toMatch(/cannot write to the state folder .*small\/state: its disk is full/);
  expect(full.stderr).not.toMatch(/\bat .*\.js:\d+/);
  expect(full.stderr).not.toContain("Trying again");
  const roomy = `${counter.folder}/roomy`;
  expect(await counter.short(roomy)).toBeGreaterThan(0);
  const run = startShamal("run topology.yaml --state-dir roomy", counter.folder);
  await expect.poll(() => counter.short(roomy), SLOW).toBe(0);
  await stopCleanly(run);
});
