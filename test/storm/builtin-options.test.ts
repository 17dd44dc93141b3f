// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are YAML's placeholders.
import { expect, test } from "vitest";
import { RECIPES } from "../../src/topology/recipe.ts";
import { loadFiles } from "../support/load-files.ts";

const withSpout = (rest: string, top = "") => `${top}spouts:\n  - id: in\n${rest.replace(/^/gm, "    ")}\n`;

async function optionsOf(yaml, config = {}) {
  const { blueprint, problems, warnings } = await loadFiles(yaml, { config });
  expect([...problems, ...warnings]).toEqual([]);
  return RECIPES.get(blueprint.natives.get("in"))?.options;
}

test.each([
  ["builtin: redis-list\noptions: { list: a, password: [hunter2] }", /^(?!.*hunter2).*"password" .*not shown.*be text/],
  ["builtin: kafka\noptions: { brokers: k, topics: a, group: g, sasl: 'a:hunter2' }", /^(?!.*hunter2).*"sasl" .*a map/],
  ["builtin: fil", /^t.yaml:3:14: .*"fil" is no built-in spout. Did you mean "file"/],
  ["builtin: stdout", /^t.yaml:3:14: .*"stdout" is .*bolt/],
  ["builtin: file", /^t.yaml:3:14: .*option "path" of spout "in" is missing. It must be a path or a glob/],
  [
    "builtin: file\noptions:\n  path: a\n  formt: csv",
    /^t.yaml:6:7: .*option "formt" of spout "in" is unknown. Did you mean "format"/,
  ],
  [
    "builtin: file\noptions: { path: a, format: xml }",
    /^t.yaml:4:33: .*is "xml". It must be one of "text", "json", "csv"/,
  ],
  [
    "builtin: file\noptions: { path: a, format: csv }",
    /^t.yaml:4:14: .*option "fields" of spout "in" is missing. It must be a list of the columns/,
  ],
  [
    "builtin: file\noptions: { path: a, retry: { delay: 5 } }",
    /^t.yaml:4:41: .*"retry.delay" .* is 5. It must be a duration with a unit/,
  ],
  ["builtin: file\noptions: [a]", /^t.yaml:4:14: .*"options" of spout "in" is \["a"\]. It must be a map/],
  ["builtin: file\noptions: { path: a, format: json, fields: [a, a] }", /"a".*twice|twice.*"a"/],
  ["builtin: file\noptions: { path: ${input} }", /^t.yaml:4:22: .*\$\{input\} has no value. Pass -c input=VALUE/],
  [
    "builtin: redis-list\noptions: { list: a, tls: { cacert: x } }",
    /^t.yaml:4:32: .*option "tls.cacert" of spout "in" is unknown/,
  ],
  [
    "builtin: redis-list\noptions: { list: a, tls: { verify: maybe } }",
    /"tls.verify" of spout "in" is "maybe". It must be true or false/,
  ],
  ["builtin: redis-list\noptions: { list: a, password: 'secret:environment:X' }", /option "password" of spout "in"/],
  ["builtin: test-words\noptions: { a: 1 }", /takes no options/],
  ["command: a\noptions: { a: 1 }", /"options" of spout "in" goes only with "builtin"/],
])("a mistake is reported once, at its place: %j", async (rest, message) => {
  expect((await loadFiles(withSpout(rest))).problems).toEqual([expect.stringMatching(message)]);
});

test("a scalar is text where only text will do, an empty key is absent, and a name's case does not matter", async () => {
  const yaml = withSpout(
    "builtin: File\noptions: { path: 010, format: csv, fields: [no, 1.10], header: no, delimiter: }",
  );
  expect(await optionsOf(yaml)).toMatchObject({ path: "010", fields: ["no", "1.10"], header: false });
  expect(
    await optionsOf(withSpout("builtin: redis-list\noptions: { list: 1, tls: { verify: no, passphrase: 1234 } }")),
  ).toEqual({
    list: "1",
    tls: { verify: false, passphrase: "1234" },
  });
  expect(await optionsOf(withSpout("builtin: stdin\noptions:"))).toEqual({});
});

test("a placeholder takes -c, or else the file's config, keeps its type, and cannot change the file's structure", async () => {
  const yaml = withSpout(
    "builtin: file\noptions: { path: [${dir}/a.log, ${other}], skipLines: ${skip} }",
    "config: { dir: logs, skip: 1 }\n",
  );
  const other = "x }, #: ${dir} 'é";
  expect(await optionsOf(yaml, { other, skip: 2 })).toEqual({ path: ["logs/a.log", other], skipLines: 2 });
  expect(await optionsOf(yaml, { other: 2024 })).toEqual({ path: ["logs/a.log", "2024"], skipLines: 1 });
});

test("a file saved on Windows gives the same options", async () => {
  const yaml = `\uFEFF${withSpout("builtin: file\noptions:\n  path: ${input}\n  format: json").replaceAll("\n", "\r\n")}`;
  expect(await optionsOf(yaml, { input: "a" })).toEqual({ path: "a", format: "json" });
});
