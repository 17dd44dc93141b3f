import { expect, test } from "vitest";
import { Lull } from "../../src/engine/lull.ts";

test("checks slow down after five still seconds, and speed up at the first movement", () => {
  let now = 0;
  const lull = new Lull({ now: () => now });
  const waitAt = (ms, progress) => {
    now = ms;
    return lull.msToNextCheck(progress);
  };
  expect([waitAt(0, 7), waitAt(4950, 7), waitAt(5000, 7), waitAt(5250, 8)]).toEqual([50, 50, 250, 50]);
});

test("a timer that fires early or late is set for the next shared instant", () => {
  const waits = [99, 100, 104].map((ms) => new Lull({ now: () => ms }).msToNextCheck(0));
  expect(waits).toEqual([51, 50, 46]);
});
