import { expect, test } from "vitest";
import { ConfigReader } from "../../src/cluster/config-reader.ts";
import { loadFiles } from "../support/load-files.ts";

test.each([
  ['skipLines: "1"', true],
  ['header: "false"', true],
  ["skipLines: one", false],
  ['retry: { delay: "100" }', false],
])("the option %s is told to lose its quotes: %s", async (option, isTold) => {
  const { problems } = await loadFiles(`spouts: [{ id: in, builtin: file, options: { path: a, ${option} } }]`);
  expect(problems.map((problem) => problem.endsWith(" Remove its quotes."))).toEqual([isTold]);
});

test("so is a daemon's setting", () => {
  const reader = new ConfigReader({ config: { "ui.port": "9000", "shamal.open": "true" }, locations: new Map() });
  expect(() => reader.port("ui.port", 1)).toThrow('is "9000". Remove its quotes.');
  expect(() => reader.flag("shamal.open")).toThrow("Remove its quotes.");
});
