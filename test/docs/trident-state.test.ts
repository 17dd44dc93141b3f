import { expect, test } from "vitest";
import { shamal } from "../cli/shamal.ts";
import { blocks } from "./blocks.ts";

test("the manual's partitioned spout counts its shelves", async () => {
  const { status, stdout } = await shamal("run topology.ts", { "topology.ts": blocks("trident-state", "ts")[0] });
  expect([status, stdout]).toEqual([0, "tea 2\njam 1\ntea 3\n"]);
});
