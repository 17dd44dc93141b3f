import { expect, test } from "vitest";
import { awkwardScrape, scrapeOf, taskWith } from "./prometheus-fixture.ts";

const TASK = 'topology="t",component="work",task="2"';

test("built-in figures are labelled by task, with times in seconds", async () => {
  expect((await scrapeOf(taskWith(2, {}))).split("\n")).toEqual(
    expect.arrayContaining([
      'shamal_worker_up{topology="t",worker="worker 1"} 1',
      'shamal_worker_up{topology="t",worker="worker 2"} 0',
      `shamal_child_memory_bytes{${TASK}} 7000`,
      `shamal_transferred_total{${TASK},stream="default"} 10`,
      `shamal_executed_total{${TASK},source="source",stream="default"} 3`,
      `shamal_execute_latency_seconds_bucket{${TASK},le="0.01"} 0`,
      `shamal_execute_latency_seconds_bucket{${TASK},le="0.025"} 3`,
      `shamal_execute_latency_seconds_bucket{${TASK},le="+Inf"} 3`,
      `shamal_execute_latency_seconds_sum{${TASK}} 0.06`,
    ]),
  );
});

test.each([
  ["counter", "words.seen", "words_seen_total"],
  ["counter", "rows_total", "rows_total"],
  ["gauge", "queueDepth", "queue_depth"],
  ["gauge", "row_count", "row_count_value"],
  ["gauge", "件数", "metric"],
  ["histogram", "lookup ms", "lookup_millis_count"],
])("the %s %s is shamal_user_%s", async (kind, name, cleaned) => {
  expect(await scrapeOf(taskWith(2, { [kind]: [name] }))).toContain(
    `\nshamal_user_${cleaned}{${TASK},name="${name}"} `,
  );
});

test("whatever the names, each line is well formed and each family is declared once", async () => {
  const lines = (await awkwardScrape()).trimEnd().split("\n");
  const sample = /^shamal_[a-z\d_]+\{(\w+="([^"\\]|\\["\\n])*",?)+\} [\d.e-]+$/;
  expect(lines.filter((line) => !line.startsWith("#") && !sample.test(line))).toEqual([]);
  const families = lines.flatMap((line) => /^# TYPE (\w+)/.exec(line)?.[1] ?? []);
  expect(families).toEqual([...new Set(families)]);
  expect(lines.filter((line) => line.startsWith("shamal_user_words_seen_total"))).toHaveLength(3);
});
