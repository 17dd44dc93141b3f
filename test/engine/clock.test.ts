import { expect, test } from "vitest";
import { inStep } from "../../src/engine/clock.ts";

test.each([
  [0, 250],
  [10, 500],
  [249.5, 500],
  [500, 750],
])("a timer that starts at %d ms first fires at %d, in step with the others and never early", (now, due) => {
  expect(now + inStep({ now: () => now }, 250)).toBe(due);
});
