import { expect, test } from "vitest";
import { sumOf } from "../../../src/ui/monitor/arithmetic.ts";
import { History } from "../../../src/ui/monitor/history.ts";

const START_MS = 1e12;

/** A worker whose one task has acked 10 tuples in each second since `startedMs`. */
function answerAt(timeMs, startedMs = START_MS) {
  const acked = (timeMs - startedMs) / 100;
  const metrics = [{ name: "seen", kind: "counter", value: acked }];
  const task = {
    ...sumOf([]),
    task: 1,
    component: "s",
    role: "spout",
    acked,
    backlog: 0,
    outputs: [],
    inputs: [],
    metrics,
  };
  const process = { pid: startedMs, cpuSecs: acked / 40, rssBytes: 1 };
  return [{ answer: { startedMs, uptimeMs: timeMs - startedMs, process, children: [], tasks: [task] } }];
}

test("counts go on rising through a silence and a restart of the worker", () => {
  const history = new History("run");
  const at = (secs, replies) => history.add({}, replies, START_MS + 1000 * secs).tasks[0];
  at(10, answerAt(START_MS + 10_000));
  expect(at(12, [{ trouble: "ECONNREFUSED" }])).toMatchObject({ acked: 100, restarts: 0 });
  expect(at(14, answerAt(START_MS + 14_000, START_MS + 13_000))).toMatchObject({ acked: 110, restarts: 1 });
  expect(at(16, answerAt(START_MS + 16_000, START_MS + 13_000))).toMatchObject({
    acked: 130,
    restarts: 1,
    metrics: [{ value: 130 }],
  });
  expect(history.chartOf("s").map(({ ackedRate }) => ackedRate)).toEqual([0, 5, 10]);
});

test("after two days, each window is about as long as asked, and a chart has five minutes", () => {
  const history = new History("run");
  const readAt = (secs) => history.add({}, answerAt(START_MS + 1000 * secs), START_MS + 1000 * secs);
  for (let secs = 30; secs < 2 * 86_400; secs += 30) readAt(secs);
  const reading = readAt(2 * 86_400);
  for (const secs of [600, 10_800, 86_400]) {
    const { tasks, elapsedMs } = history.over(reading, secs);
    expect(elapsedMs / 1000 / secs).toSatisfy((ratio) => ratio >= 1 && ratio <= 1.2);
    expect(tasks[0].acked).toBe(elapsedMs / 100);
  }
  expect(history.over(reading, Number.POSITIVE_INFINITY).elapsedMs).toBe(2 * 86_400_000);
  expect(history.chartOf(1)).toHaveLength(11);
  expect(history.cpuOf(reading.workers[0].answer.process, reading, 5)).toBeCloseTo(0.25);
});
