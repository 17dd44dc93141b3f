import { expect, test } from "vitest";
import { checkNewProject } from "../../cli/new-project.ts";
import { shamal } from "../../cli/shamal.ts";

test("a new ruby project runs, and has a test", () => checkNewProject("ruby"));

test("a block that is fed gives values by name with no --outputs", async () => {
  const files = { "b.rb": 'require "storm"\nStorm.bolt { |line:| emit word: line, n: 1 }', input: "a\n" };
  expect((await shamal("feed -i input -- ruby b.rb", files)).stdout).toContain('emit ["a",1]');
});
