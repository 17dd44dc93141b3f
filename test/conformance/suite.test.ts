import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { pathOf, suite, textOf } from "./support.ts";

test("every file of scenarios is listed", () => {
  const files = readdirSync(pathOf("conformance/scenarios")).map((name) => `scenarios/${name}`);
  expect(parse(textOf("conformance/suite.yaml")).files.toSorted()).toEqual(files.toSorted());
});

test("each scenario has a name of its own, a rule and a cause, and follows those that it needs", () => {
  const earlier = [];
  for (const { id, rule, cause, needs } of suite.scenarios) {
    expect(earlier).not.toContain(id);
    expect(earlier, id).toEqual(expect.arrayContaining(needs));
    expect([rule, cause], id).toEqual([expect.stringMatching(/\.$/), expect.stringMatching(/\.$/)]);
    earlier.push(id);
  }
});

test("an unmet optional rule hides no required one, but for the offers of the dialect", () => {
  const optional = suite.scenarios.filter((each) => each.optional && !each.id.endsWith("/accept")).map(({ id }) => id);
  const hidden = suite.scenarios.filter((each) => !each.optional && each.needs.some((id) => optional.includes(id)));
  expect(hidden).toEqual([]);
});

test("the scenarios use exactly the keys that the manual specifies", () => {
  const [, format] = textOf("docs/conformance.md").split("## The scenario files");
  const documented = [...format.matchAll(/^\| (`.*?) \|/gm)].flatMap(([, keys]) => keys.match(/\w+/g));
  const used = suite.scenarios.flatMap((scenario) => [scenario, ...scenario.steps]).flatMap(Object.keys);
  expect(new Set(used)).toEqual(new Set(documented));
});
