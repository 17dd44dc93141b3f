import fc from "fast-check";
import { expect, test } from "vitest";
import { divide, executorsOf } from "../../src/placement/divide.ts";

/** A chain of components a, b, c..., each given as its parallelism or as [parallelism, tasks]. */
function chain(sizes) {
  const id = (index) => String.fromCharCode(97 + index);
  const components = sizes.map((size, index) => {
    const [parallelism, tasks = null] = [size].flat();
    const inputs = index === 0 ? [] : [{ from: id(index - 1), stream: "default", grouping: { type: "shuffle" } }];
    return {
      id: id(index),
      role: index === 0 ? "spout" : "bolt",
      streams: [],
      inputs,
      parallelism,
      config: { "topology.tasks": tasks },
    };
  });
  return executorsOf({ version: 1, name: "t", config: {}, components });
}

const names = (shares) =>
  shares.map((share) =>
    share
      .map(({ component }) => component)
      .sort()
      .join(""),
  );

test("executors are runs of task ids, the longer ones first, as in Storm", () => {
  const tasks = [
    ...chain([
      [3, 7],
      [4, 2],
    ]).values(),
  ].map((executors) => executors.map((each) => each.tasks));
  expect(tasks).toEqual([
    [
      [2, 3, 4],
      [5, 6],
      [7, 8],
    ],
    [[9], [10]],
  ]);
});

test.each([
  [[1, 1, 1, 1], 2, ["ab", "cd"]],
  [[1, 1, 2], 2, ["ac", "bc"]],
  [[2, 2, 2], 2, ["abc", "abc"]],
  [[1, 1], 5, ["a", "b"]],
])("%j on %i workers is %j", (sizes, workers, expected) => {
  expect(names(divide(chain(sizes), workers))).toEqual(expected);
});

test("every executor is placed once, evenly in all and for each component", () => {
  const spread = (counts) => Math.max(...counts) - Math.min(...counts);
  const isEven = (sizes, workers) => {
    const executors = chain(sizes);
    const shares = divide(executors, workers);
    expect(new Set(shares.flat())).toEqual(new Set([...executors.values()].flat()));
    expect(spread(shares.map(({ length }) => length))).toBeLessThanOrEqual(1);
    for (const { id } of executors.keys()) {
      expect(
        spread(shares.map((share) => share.filter(({ component }) => component === id).length)),
      ).toBeLessThanOrEqual(1);
    }
  };
  const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 8 });
  fc.assert(fc.property(sizes, fc.integer({ min: 1, max: 7 }), isEven), { seed: 1, numRuns: 500 });
});
