import { expect, test } from "vitest";
import { run } from "../../src/index.ts";
import { count, opaqueMap, sum, trident } from "../../src/trident/index.ts";
import { listSpout, stateFolder } from "./support.ts";

test.for([
  ["count", count()],
  ["sum", sum("v")],
] as const)("%s alone leaves untouched a state that was written with several aggregates", async ([, aggregate]) => {
  const [stateDir, written, errors] = [stateFolder(), [], []];
  function runWith(batches: number, aggregates) {
    const [built, stop] = [trident("totals"), new AbortController()];
    built
      .newStream("rows", listSpout(["k", "v"], Array(batches).fill([["a", 5]])))
      .groupBy("k")
      .persistentAggregate("totals", opaqueMap(), aggregates)
      .newValuesStream()
      .peek((row) => void written.push(row));
    const log = ({ level, message }) => {
      if (level !== "error") return;
      errors.push(message);
      stop.abort();
    };
    return run(built, { stateDir, log, signal: stop.signal });
  }
  const both = { n: count(), total: sum("v") };
  await runWith(1, both);
  await runWith(2, { n: aggregate });
  await runWith(2, both);
  expect(errors[0]).toMatch(/the state holds .*, which cannot be added to/);
  expect(written).toEqual([
    { k: "a", n: 1, total: 5 },
    { k: "a", n: 2, total: 10 },
  ]);
});
