import assert from "node:assert/strict";
import { test } from "node:test";
import { testTopology } from "shamal/testing";

test("counts each word, whatever its case", async (t) => {
  const topology = await testTopology("topology.ts");
  t.after(() => topology.stop());

  await topology.feed("lines", [{ line: "Wind wind" }]);

  assert.deepEqual(topology.emitted("count").at(-1), { word: "wind", count: 2 });
  assert.deepEqual(topology.acked("lines"), [{ line: "Wind wind" }]);
});
