import { expect, onTestFinished, test, vi } from "vitest";
import { Monitor } from "../../../src/ui/monitor/monitor.ts";

test("a topology that cannot be read is warned of once, and again only after it has recovered", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let isBroken = true;
  const site = {
    overview: async () => ({ topologies: [{ id: "a" }, { id: "b" }] }),
    layout: async (id) => (isBroken ? Promise.reject(new Error(`${id} is unreadable`)) : { id, run: id }),
    ask: async () => [],
  };
  const warnings = [];
  onTestFinished(new Monitor(site).watch(({ message }) => warnings.push(message)));
  await vi.advanceTimersByTimeAsync(10_000);
  expect(warnings).toEqual(["a is unreadable", "b is unreadable"]);

  isBroken = false;
  await vi.advanceTimersByTimeAsync(2000);
  isBroken = true;
  await vi.advanceTimersByTimeAsync(10_000);
  expect(warnings).toHaveLength(4);
});
