// A Trident topology that was declared in YAML, on ZooKeeper, Nimbus and two supervisors.
import process from "node:process";
import { expect, onTestFinished, test } from "vitest";
import { blocks } from "../../docs/blocks.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { daemons, OUTWARD } from "../daemons/support/daemons.ts";
import { cliPath } from "../support/tools.ts";

const LINES = 1000;

const TOPOLOGY = {
  name: "words",
  config: { "topology.workers": 2, "topology.trident.batch.emit.interval.millis": 40, "drpc.servers": [OUTWARD] },
  trident: [
    {
      source: "fixed-batch",
      options: { fields: ["line"], rows: Array.from({ length: LINES }, (_, n) => [`all w${n % 5} all`]), batchSize: 3 },
      steps: [
        { repartition: "shuffle" },
        { flatMap: { command: "python3 split.py", outputs: ["word"] }, parallelism: 2 },
        { groupBy: "word" },
        { persistentAggregate: { name: "counts", aggregates: { count: "count" } }, parallelism: 2 },
      ],
    },
    { drpc: "count", steps: [{ stateQuery: { state: "counts", key: "args" } }] },
  ],
};

test("the counts are exact after every worker has been killed, and after a rebalance", async () => {
  onTestFinished(() => daemons.stop());
  await daemons.start();
  const secret = `-c shamal.secret.file=${daemons.secretFile}`;
  const server = [process.execPath, cliPath, ...`drpc -c shamal.bind=${OUTWARD} ${secret}`.split(" ")];
  await daemons.run(["bash", "-c", '"$@" >>drpc.log 2>&1 &', "-", ...server]);
  const project = scratchFolder({ "words.yaml": JSON.stringify(TOPOLOGY), "split.py": blocks("trident", "python")[0] });
  expect(await daemons.shamal("submit words.yaml", project)).toMatchObject({ status: 0, stderr: "" });
  const countOf = async (word: string) =>
    Number(/,(\d+)\]\]/.exec((await daemons.shamal(`drpc-client count ${word}`)).stdout)?.[1] ?? 0);
  const passes = (least: number) => daemons.until(`a count of ${least}`, async () => (await countOf("all")) >= least);

  await passes(1);
  const workers = [...daemons.log("supervisor").matchAll(/started the worker .* process (\d+)/g)].map(([, pid]) => pid);
  expect(workers).toHaveLength(2);
  const atKill = await countOf("all");
  expect(await daemons.run(["kill", "-KILL", ...workers])).toMatchObject({ status: 0 });
  expect(atKill).toBeLessThan(LINES);
  await passes(atKill + 200);
  expect(await daemons.shamal("rebalance words -n 1 -w 0")).toMatchObject({ status: 0 });
  for (let least = atKill + 400; least < 2 * LINES; least += 400) await passes(least);
  await passes(2 * LINES);
  expect([await countOf("all"), await countOf("w0"), await countOf("w4")]).toEqual([2 * LINES, LINES / 5, LINES / 5]);
});
