import { expect, test } from "vitest";
import { sum } from "../../src/trident/aggregators.ts";

test("sum reads the cells of CSV, exactly, and names one that is no number", () => {
  const { init, combine } = sum("n");
  const total = (...cells) => cells.map((n) => init({ n })).reduce(combine);
  expect([total("9", " 10 ", "", null, ".5"), total("9007199254740993", "+2")]).toEqual([19.5, 9007199254740995n]);
  expect(() => total("1,000")).toThrow('sum("n") was given "1,000", which is no number');
});
