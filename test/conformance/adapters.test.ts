import { expect, test } from "vitest";
import { brokenRules, check, component, documentedFindings, findingsOf, idsOf, suite, textOf } from "./support.ts";

function expectAsDocumented(results, column) {
  expect(brokenRules(results)).toEqual([]);
  expect(findingsOf(results)).toEqual(documentedFindings(column));
}

test("the Python adapter passes every scenario, and between them they use each command of the dialect", async () => {
  const results = await check(["python3", component("py")]);
  expect(brokenRules(results)).toEqual([]);
  expect(idsOf(results, "passed")).toEqual(suite.scenarios.map(({ id }) => id));

  const commandsIn = (text) => [...text.matchAll(/"command": ?"(\w+)"/g)].map(([, name]) => name);
  const played = new Set(results.flatMap(({ frames }) => frames.flatMap(({ text }) => commandsIn(text))));
  const documented = commandsIn(textOf("docs/dialect.md"));
  expect(documented).toContain("turn");
  expect(documented.filter((name) => !played.has(name))).toEqual([]);
});

test("the JavaScript adapter passes", async () => {
  expectAsDocumented(await check(["node", component("cjs")]), "JavaScript");
});

test("the shell adapter passes", async () => {
  expectAsDocumented(await check(["bash", component("sh")]), "bash");
});
