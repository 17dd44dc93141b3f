import { expect, onTestFinished, test } from "vitest";
import { MAX_METRICS } from "../../../src/engine/insight/task-metrics.ts";
import { basicBolt, topology } from "../../../src/index.ts";
import { testTopology } from "../../../src/testing/index.ts";
import { listSpout } from "../../support/simulation.ts";

async function measured(create, rows) {
  const built = topology("t").spout("source", listSpout([])).bolt("work", { from: "source" }, basicBolt({ create }));
  const run = await testTopology(built);
  onTestFinished(() => run.stop());
  await run.feed("source", rows);
  const warnings = run.logs.filter(({ level }) => level === "warn").map(({ message }) => message);
  return { metrics: run.metrics("work"), acked: run.acked("source").length, warnings };
}

test("counters, gauges and histograms need no registration", async () => {
  const create = ({ metrics: { count, gauge, histogram } }) => ({
    execute({ values: [value] }) {
      count("seen");
      count("sum", BigInt(value));
      gauge("last", -value);
      histogram("size", value / 2);
    },
  });
  expect(await measured(create, [[1], [2], [3]])).toEqual({
    metrics: { seen: 3, sum: 6, last: -3, size: { count: 3, sum: 3 } },
    acked: 3,
    warnings: [],
  });
});

test("each sort of mistake is one warning, and fails no tuple", async () => {
  const create = ({ metrics }) => ({
    execute() {
      metrics.count("seen");
      metrics.count("seen", -1);
      metrics.gauge("level", Number.NaN);
      metrics.histogram("size", "3");
      metrics.gauge("seen", 9);
      metrics.count(undefined);
      for (let at = 0; at < MAX_METRICS + 5; at++) metrics.count(`key ${at}`);
    },
  });
  const { metrics, acked, warnings } = await measured(create, [[1], [2]]);
  expect([metrics.seen, Object.keys(metrics).length, acked]).toEqual([2, MAX_METRICS, 2]);
  expect(warnings).toEqual([
    expect.stringContaining('the counter "seen" was given -1. It takes a finite number, 0 or more'),
    expect.stringContaining('"seen" is a counter, and was used as a gauge'),
    expect.stringContaining("the name of a counter is undefined"),
    expect.stringContaining(`the counter "key 255" is past a task's 256 metrics`),
  ]);
});
