import { expect, test } from "vitest";
import { viewsOf } from "../../../src/ui/viewer/viewer.ts";

test("a worker that does not answer is not taken for one without failures", async () => {
  const places = ["worker 1", "worker 2"].map((name) => ({ name, tasks: [] }));
  const site = {
    layout: async () => ({ name: "t", spec: { config: {}, components: [] }, places }),
    ask: async () => [{ trouble: "it is starting" }, { answer: { recent: [], counts: [] } }],
  };
  expect(await viewsOf(site, undefined).failures({ topology: "t" })).toEqual({
    causes: [],
    recent: [],
    gaps: ["worker 1 does not answer: it is starting."],
  });
});
