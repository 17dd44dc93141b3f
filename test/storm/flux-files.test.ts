import { Buffer } from "node:buffer";
import { join, relative } from "node:path";
import process from "node:process";
import { describe, expect, test } from "vitest";
import { loadFiles } from "../support/load-files.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const WORDS = "spouts:\n  - {id: words, builtin: test-words}\n";

describe("includes", () => {
  const main = (include: string) => `
name: main
config: {a: main, b: main}
includes: [${include}]
bolts: [{id: b, command: main}]
streams: [{from: words, to: b}]`;
  const shared = `${WORDS}name: shared
config: {b: shared, c: shared}
bolts: [{id: b, command: shared}]
streams: [{from: words, to: b, grouping: all}]`;

  test.each([
    ["{file: shared.yaml}", "main"],
    ["shared.yaml", "main"],
    ["{file: shared.yaml, override: true}", "shared"],
  ])("%s adds what is absent, and %s wins the rest", async (include, winner) => {
    const { spec } = await loadFiles({ "t.yaml": main(include), "shared.yaml": shared });
    expect(spec).toMatchObject({
      name: winner,
      config: { a: "main", b: winner, c: "shared" },
      components: [{ id: "words" }, { shell: { command: [winner] }, inputs: [{ grouping: { type: "all" } }] }],
    });
  });

  test("are found from the working directory, as in Storm", async () => {
    const path = relative(process.cwd(), join(scratchFolder({ "far.yaml": shared }), "far.yaml"));
    const { spec } = await loadFiles({ "a/b/c/d/e/f/g/t.yaml": main(JSON.stringify(path)) });
    expect(spec.config.c).toBe("shared");
  });

  test("are found in the resources, with resource: true", async () => {
    const files = { "t.yaml": main("{file: /shared.yaml, resource: true}"), "resources/shared.yaml": shared };
    expect((await loadFiles(files)).spec.config.c).toBe("shared");
  });

  test("go one level deep, with a warning", async () => {
    const { warnings } = await loadFiles({ "t.yaml": "includes: [a.yaml]", "a.yaml": `${WORDS}includes: [t.yaml]` });
    expect(warnings).toEqual([expect.stringMatching(/^a\.yaml:3:12: the includes of an included file are ignored/)]);
  });

  test("have their problems placed in their own file", async () => {
    const { problems } = await loadFiles({
      "t.yaml": "includes: [a.yaml]",
      "a.yaml": `${WORDS}config: {topology.debug: 1}`,
    });
    expect(problems).toEqual([expect.stringMatching(/^a\.yaml:3:10: /)]);
  });

  test("that are missing are the only problem", async () => {
    const { problems } = await loadFiles({ "t.yaml": main("shard.yaml"), "shared.yaml": shared });
    expect(problems).toEqual([
      't.yaml:4:12: the included file "shard.yaml" does not exist. Did you mean "shared.yaml"?',
    ]);
  });
});

describe("files as people save them", () => {
  const yaml = `${WORDS}config:\n  city: Zürich\n  motto: |\n    one\n    two\n`;

  test.each([
    ["a byte order mark", "t.yaml", `\ufeff${yaml}`],
    ["CRLF", "t.yaml", yaml.replaceAll("\n", "\r\n")],
    ["CR", "t.yaml", yaml.replaceAll("\n", "\r")],
    ["a tab after a colon", "t.yaml", yaml.replace("city: ", "city:\t")],
    ["document markers", "t.yaml", `---\n${yaml}...\n`],
    ["a name in capitals, with a space", "MY FILE.YML", yaml],
  ])("%s changes nothing", async (_how, name, content) => {
    expect((await loadFiles({ [name]: content })).spec.config).toEqual({ city: "Zürich", motto: "one\ntwo\n" });
  });

  test.each([
    ["is not UTF-8", Buffer.from(`\ufeff${yaml}`, "utf16le")],
    ["is not UTF-8", Buffer.from("name: plain", "utf16le")],
    ["is not UTF-8", Buffer.from(yaml, "latin1")],
    ["4:1: this is not valid YAML: the line is indented with a tab", yaml.replace("  city", "\tcity")],
    ["no-break", yaml.replace("  city", "\u00a0\u00a0city")],
    ["no-break", yaml.replace("city: ", "city:\u00a0")],
    ["a second document", `${yaml}---\n${yaml}`],
    ["holds nothing", "# to do\n"],
    ["holds a list", "- a\n"],
    ["limit of 1 MiB", `${yaml}#${"x".repeat(2 ** 20)}`],
  ])("are refused with the cause: %s", async (cause, content) => {
    expect((await loadFiles({ "t.yaml": content })).problems).toEqual([expect.stringContaining(cause)]);
  });
});
