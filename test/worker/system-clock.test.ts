import { expect, onTestFinished, test, vi } from "vitest";
import { systemClock } from "../../src/worker/system-clock.ts";

const DAY_MS = 86_400_000;

test("a wait that is too long for one timer ends when it is due, unless it is cancelled", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [kept, cancelled] = [vi.fn(), vi.fn()];
  systemClock.after(30 * DAY_MS, kept);
  const cancel = systemClock.after(30 * DAY_MS, cancelled);
  vi.advanceTimersByTime(29 * DAY_MS);
  expect(kept).not.toHaveBeenCalled();
  cancel();
  vi.advanceTimersByTime(DAY_MS);
  expect([kept.mock.calls.length, cancelled.mock.calls.length]).toEqual([1, 0]);
});
