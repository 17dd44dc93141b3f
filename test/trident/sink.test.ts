import { expect, test } from "vitest";
import { sink } from "../../src/trident/operators/sink.ts";

test("a sink writes a batch's chunks together as it commits, and nothing for an empty or abandoned one", async () => {
  const writes = [];
  const write = async (tuples) => void writes.push(tuples.map(({ values }) => values));
  const operator = await sink({ create: () => ({ openForRows: async () => ({ write }) }) }, ["n"], {});

  const stage = operator.stage({ isAbandoned: false });
  expect([stage.take([[1], [2]]), stage.take([[3]]), writes]).toEqual([[], [], []]);
  expect(await stage.finish()).toEqual([[1], [2], [3]]);

  const abandoned = operator.stage({ isAbandoned: true });
  await abandoned.take([[4]]);
  expect(await abandoned.finish()).toEqual([]);
  expect(await operator.stage({ isAbandoned: false }).finish()).toEqual([]);
  expect(writes).toEqual([[[1], [2], [3]]]);
});
