import { expect, test } from "vitest";
import { Scheduler, Slot } from "../../src/engine/scheduler.ts";

const STEP_MS = 0.01;

/** Tasks whose steps and flushes move the clock, and a source that feeds them in turn for `steps` steps. */
function host({ children, steps, flushMs }) {
  let now = 0;
  const deferred = [];
  const clock = { now: () => now, defer: (run) => deferred.push(run) };
  const scheduler = new Scheduler(clock, clock);
  const tasks = Array.from({ length: children }, () => ({
    gathered: 0,
    batches: [],
    step() {
      now += STEP_MS;
      this.gathered++;
      return 1;
    },
    flush() {
      now += flushMs;
      this.batches.push(this.gathered);
      this.gathered = 0;
    },
  }));
  const slots = tasks.map((task) => new Slot(task));
  let left = steps;
  const source = new Slot({
    step() {
      for (const slot of slots) scheduler.wake(slot);
      if (--left > 0) scheduler.wake(source);
      return 1;
    },
    flush() {},
  });
  scheduler.wake(source);
  return { tasks, deferred, runAll: () => Array.from({ length: 2 * steps }, () => deferred.shift()?.()) };
}

const meanBatch = (tasks, steps) => (tasks.length * steps) / tasks.flatMap(({ batches }) => batches).length;

test("a busy host's batches stay as long with 40 children as with 4, and every child gets its turn", () => {
  const steps = 5000;
  const [few, many] = [4, 40].map((children) => host({ children, steps, flushMs: 0.2 }));
  few.runAll();
  many.runAll();
  expect(meanBatch(many.tasks, steps)).toBeGreaterThan(0.9 * meanBatch(few.tasks, steps));
  for (const { batches } of many.tasks) {
    expect(batches.reduce((sum, batch) => sum + batch)).toBe(steps);
    expect(Math.max(...batches)).toBeLessThan(1.5 * meanBatch(many.tasks, steps));
  }
});

test("a host with nothing more to do flushes every task at once, however long that takes", () => {
  const { tasks, deferred } = host({ children: 40, steps: 1, flushMs: 5 });
  deferred.shift()();
  expect(tasks.map(({ batches }) => batches)).toEqual(tasks.map(() => [1]));
  expect(deferred).toEqual([]);
});
