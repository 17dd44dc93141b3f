import { expect, test } from "vitest";
import { shamal } from "../../cli/shamal.ts";

const TOPOLOGY = `
import { count, fixedBatchSpout, opaqueMap, shellFunction, sum, trident } from "shamal/trident";

const topology = trident("spread");
const rows = Array.from({ length: 3000 }, (_, n) => [n, n % 3]);
const numbers = topology.newStream("numbers", fixedBatchSpout({ fields: ["n", "k"], rows, batchSize: 1500 })).parallelismHint(2);
const script = (code, outputs) => shellFunction({ command: ["python3", "-c", "import storm; storm.bolt(" + code + ").run()"], outputs });
const big = numbers.shuffle().each(script("lambda n: (10 ** 30 + n, 1.0)", ["big", "float"]), { inputs: ["n"] }).parallelismHint(2);
numbers
  .join(big.project("n", "big", "float"), { on: ["n"] })
  .each(script("lambda float: repr(float)", ["spelt"]), { inputs: ["float"] })
  .parallelismHint(3)
  .groupBy("k", "spelt")
  .window({ length: 500 }, { part: sum("big") })
  .parallelismHint(2)
  .groupBy("k", "spelt")
  .persistentAggregate("totals", opaqueMap(), { windows: count(), total: sum("part") })
  .parallelismHint(2)
  .newValuesStream()
  .peek(({ k, spelt, windows, total }) => windows === 2 && console.log("total", k, spelt, String(total)));
export default topology;`;

test("[ci] a join, a window and a state run over three workers, and values stay exact", async () => {
  const { status, stdout, stderr } = await shamal("run topology.ts --workers 3", { "topology.ts": TOPOLOGY });
  expect(status, stderr).toBe(0);
  const totals = [0n, 1n, 2n].map((k) => `total ${k} 1.0 ${1000n * (10n ** 30n + k) + 3n * 499_500n}`);
  expect(`${stdout}${stderr}`.match(/total \d .*/g)?.sort()).toEqual(totals);
});
