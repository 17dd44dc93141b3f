import { iterableSpout, topology } from "shamal";
import { expect, test } from "vitest";
import { runBlueprint } from "../../src/local/run-blueprint.ts";
import { BUILTINS } from "../../src/storm/builtins.ts";
import { blueprintOf } from "../../src/topology/builder.ts";
import { ExactNumber } from "../../src/values/value.ts";

async function logged(rows, counter?): Promise<string[]> {
  const items = topology("t").spout("items", iterableSpout({ outputs: ["item"], source: () => rows }));
  const built = counter
    ? items.bolt("count", { from: "items" }, counter).bolt("log", { from: "count" }, BUILTINS.log)
    : items.bolt("log", { from: "items" }, BUILTINS.log);
  const records = [];
  const summary = await runBlueprint(blueprintOf(built), { resources: ".", log: (record) => records.push(record) });
  expect(summary.clean).toBe(true);
  return records.filter(({ component }) => component === "log").map(({ message }) => message);
}

const valuesIn = (lines: string[]) => lines.map((line) => JSON.parse(line.slice(line.indexOf("["))));

test("log shows each tuple exactly", async () => {
  expect(await logged([[[new ExactNumber("1.0"), 2n ** 64n, new Uint8Array(3)]]])).toEqual([
    "source: items:2, stream: default, [[1.0,18446744073709551616,<3 bytes>]]",
  ]);
});

test("word-count emits each word's running count", async () => {
  const lines = await logged([["a"], ["1"], [1], ["a"]], BUILTINS["word-count"]);
  expect(valuesIn(lines).map(([, count]) => count)).toEqual([1, 1, 1, 2]);
});

test("global-count emits the running number of inputs", async () => {
  expect(valuesIn(await logged([["a"], ["b"]], BUILTINS["global-count"]))).toEqual([[1], [2]]);
});

test("test-words emits one name in every 100 ms", () => {
  let nowMs = 0;
  const emitted = [];
  const spout = BUILTINS["test-words"].code.create({ now: () => nowMs });
  for (; nowMs < 1000; nowMs += 10) spout.next({ emit: ([word]) => emitted.push(word) });
  expect(emitted).toEqual(Array(10).fill(expect.stringMatching(/^(nathan|mike|jackson|golda|bertels)$/)));
});
