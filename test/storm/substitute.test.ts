// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Flux's placeholders
import { afterEach, expect, test, vi } from "vitest";
import { loadFiles } from "../support/load-files.ts";

const WORDS = "spouts: [{id: words, builtin: test-words}]\n";
const PROPERTIES = [
  "\ufeffhost = db.example",
  "# a comment",
  "port: 5432",
  "city Z\\u00fcrich, \\",
  "    Genève",
  'hosts=["a", "b, c"]',
  "price=$& $1 ${port}",
  "lines=1\\n  more: 2",
].join("\r\n");

const filtered = (config: string) =>
  loadFiles({ "t.yaml": `${WORDS}config:\n  ${config}`, "dev.properties": PROPERTIES }, { filter: "dev.properties" });

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["${host}:${port}", "db.example:5432"],
  ["${port}", 5432],
  ["${city}", "Zürich, Genève"],
  ["${hosts}", ["a", "b, c"]],
  ["${hosts[1]}", "b, c"],
  ["{at: ${port}}", { at: 5432 }],
  ['"${price}"', "$& $1 ${port}"],
  ['"# ${port}"', "# 5432"],
  ["1 # ${lines} ${unknown}", 1],
])("%s is filled from the properties", async (written, value) => {
  const { spec, warnings } = await filtered(`key: ${written}`);
  expect([spec.config, warnings]).toEqual([{ key: value }, []]);
});

test.each([
  ["${hots}", 'Did you mean "host"?'],
  ["${hosts[2]}", "no list with that item"],
  ["${ENV-HOME}", "Pass --env-filter"],
])("%s stays, with a warning", async (written, hint) => {
  const { spec, warnings } = await filtered(`key: ${written}`);
  expect(spec.config.key).toBe(written);
  expect(warnings).toEqual([expect.stringMatching(/^t\.yaml:3:8: /)]);
  expect(warnings[0]).toContain(hint);
});

test("the environment is read on request, in included files too", async () => {
  vi.stubEnv("REGION", "north");
  const files = { "t.yaml": `${WORDS}includes: [a.yaml]`, "a.yaml": "config: {region: ${ENV-REGION}}" };
  expect((await loadFiles(files, { envFilter: true })).spec.config).toEqual({ region: "north" });
});

test("places are those of the file as written", async () => {
  const { problems } = await filtered("a: ${lines}\n  b: [${host}, *nothing]");
  expect(problems).toEqual([expect.stringMatching(/^t\.yaml:4:16: /)]);
});

test("a syntax error comes with the placeholder that caused it", async () => {
  const { problems, warnings } = await loadFiles("spouts: [{id: s, command: [${program}]}]");
  expect(problems).toEqual([expect.stringContaining("not valid YAML")]);
  expect(warnings).toEqual([expect.stringContaining("Pass --filter FILE")]);
});

const withProperties = (config: string, properties: string) =>
  loadFiles({ "t.yaml": `${WORDS}config:\n  ${config}`, "p.properties": properties }, { filter: "p.properties" });

test("a syntax error names the placeholder whose value is on its line", async () => {
  const { problems } = await withProperties('a: ${one}\n  b: "${name}"', 'one=1\nname="Al"');
  expect(problems).toEqual([expect.stringMatching(/^t\.yaml:4:.*The value of \$\{name\} is put in as it is/)]);
});

test.each([
  ["a=x #1", /^t\.yaml:3:8: .*begins a comment/],
  ["a=#fff", /^t\.yaml:3:8: .*begins a comment/],
  ["\n\na=^\\d+$", /^p\.properties:3: .*"a" loses a backslash/],
  ["a=C:\\temp", /^p\.properties:1: .*loses a backslash/],
  ["a=\\u12", /loses a backslash/],
  ["b=\\\n 1\na=1\na=2", /^p\.properties:4: "a" is repeated, so its value on line 3 is ignored/],
])("the property %j would lose something, and draws a warning", async (properties, warning) => {
  expect((await withProperties("key: ${a}", properties)).warnings).toEqual([expect.stringMatching(warning)]);
});

test("a quoted placeholder keeps its #, and a doubled backslash is one", async () => {
  const { spec, warnings } = await withProperties("key: '${a}'", "a=C\\:\\\\data #1");
  expect([spec.config.key, warnings]).toEqual(["C:\\data #1", []]);
});

test("a missing filter file is a problem", async () => {
  const { problems } = await loadFiles(WORDS, { filter: "prod.properties" });
  expect(problems).toEqual(["prod.properties: the filter file does not exist."]);
});

test("substitution that multiplies the file is refused", async () => {
  const files = { "t.yaml": "${a}".repeat(100_000), big: `a=${"x".repeat(500_000)}` };
  expect((await loadFiles(files, { filter: "big" })).problems).toEqual([expect.stringContaining("limit of 2 MiB")]);
});
