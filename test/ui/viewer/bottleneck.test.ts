import { expect, test } from "vitest";
import { sumOf } from "../../../src/ui/monitor/arithmetic.ts";
import { bottleneckOf } from "../../../src/ui/viewer/bottleneck.ts";

/** Each component's tasks, with their times in a stretch of 100 ms, all in one worker. */
function among(components) {
  const tasks = Object.entries(components)
    .flatMap(([component, own]) =>
      own.map((task) => ({ ...sumOf([]), component, state: "running", backlog: 0, ...task })),
    )
    .map((task, index) => ({ ...task, task: index + 1 }));
  const spec = { components: Object.keys(components).map((id) => ({ id, role: "bolt" })) };
  return bottleneckOf({ tasks, elapsedMs: 100 }, { spec, places: [{ tasks: tasks.map(({ task }) => task) }] });
}

const native = { busyMs: 22, threadMs: 22 };

test.each([
  [
    "the busy one, not the one that it holds up",
    { a: [{ busyMs: 10, blockedMs: 90 }], b: [{ busyMs: 98 }] },
    "b",
    "more parallelism",
  ],
  [
    "tasks that fill one thread together",
    { a: [{ busyMs: 60 }], b: [native, native, native, native] },
    "b",
    "one thread",
  ],
  ["one that takes no input though it is idle", { a: [{ busyMs: 40 }], b: [{ behindMs: 90 }] }, "b", "whether it acks"],
  [
    "one with a hot key",
    {
      a: [
        { busyMs: 5, executed: 5 },
        { busyMs: 99, executed: 99 },
      ],
    },
    "a",
    "Task 2 gets most",
  ],
  ["one that keeps crashing", { a: [{ behindMs: 80, restarts: 3 }] }, "a", "restarting"],
])("it is %s", (_, components, component, advice) => {
  expect(among(components)).toEqual({ component, reason: expect.stringContaining(advice) });
});

test("there is none while every bolt has time to spare", () => {
  expect(among({ a: [{ busyMs: 60 }, { busyMs: 60 }], b: [native] })).toBeUndefined();
});

test("its time for a tuple is given only if that accounts for its work", () => {
  const reasonAt = (sum) => among({ a: [{ busyMs: 100, executeLatency: { counts: [10], sum } }] }).reason;
  expect([reasonAt(100), reasonAt(2)]).toEqual([
    expect.stringContaining("busy 100% of the time, at 10 ms a tuple."),
    expect.stringContaining("busy 100% of the time."),
  ]);
});
