import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RECIPES } from "../../src/topology/recipe.ts";
import { blocks } from "../docs/blocks.ts";
import { loadFiles } from "../support/load-files.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { zip } from "../support/zip.ts";
import { shamal } from "./shamal.ts";

const KAFKA = readFileSync(new URL("../integration/connectors/handover/flux.yaml", import.meta.url), "utf8");
const FILES = { "run.properties": "brokers=k:9092\nheld=010\n", "describe.py": "" };

async function meaningOf(yaml) {
  const { spec, blueprint, problems } = await loadFiles({ "t.yaml": yaml, ...FILES }, { filter: "run.properties" });
  expect(problems).toEqual([]);
  const components = spec.components.map(({ location, ...component }) => ({
    ...component,
    inputs: component.inputs.map(({ location, ...input }) => input),
    recipe: RECIPES.get(blueprint.natives.get(component.id))?.options,
  }));
  return { name: spec.name, config: spec.config, components };
}

test("the short form is the same topology, with no class in it", async () => {
  const { status, stdout } = await shamal("migrate flux.yaml", {
    "flux.yaml": `\uFEFF${KAFKA.replaceAll("\n", "\r\n")}`,
  });
  expect(status).toBe(0);
  expect(stdout).not.toContain("className");
  expect(await meaningOf(stdout)).toEqual(await meaningOf(KAFKA));
});

test("a Redis bolt comes over as its page shows, and the exit status says that work is left", async () => {
  const [flux, short] = blocks("migrating", "yaml");
  const result = await shamal("migrate flux.yaml", { "flux.yaml": flux });
  expect(result).toMatchObject({ status: 1, stdout: short, stderr: expect.stringMatching(/^flux.yaml:5:5: error/) });
});

test("each class of the user's own is marked at its component", async () => {
  const flux = KAFKA.replace(
    "components:",
    "components:\n  - { id: mine, className: com.example.Split, constructorArgs: [1] }",
  )
    .replace("      - { name: retry, ref: retry }", "      - { name: recordTranslator, ref: mine }")
    .replace("org.apache.storm.flux.wrappers.bolts.FluxShellBolt", "com.example.Describe");
  const { status, stdout, stderr } = await shamal("migrate flux.yaml", { "flux.yaml": flux });
  expect([status, stderr]).toEqual([1, expect.stringContaining("2 TODO comments")]);
  expect(stdout).toMatch(
    /# TODO: the record translator of spout "numbers" is com.example.Split\(1\).*\n( +#.*\n)* +- id: numbers/,
  );
  expect(stdout).toMatch(/# TODO: .*com.example.Describe.*\n( +#.*\n)* +- id: describe\n/);
});

test("a placeholder that other options depend on asks for its value, and the login is kept", async () => {
  const props = [
    `security.protocol: \${protocol}`,
    "sasl.mechanism: PLAIN",
    `sasl.jaas.config: a.Module required username="ada" password="\${password}";`,
  ];
  const flux = KAFKA.replace("max.poll.records: 100", () => props.join(`\n${" ".repeat(12)}`));
  const { status, stdout, stderr } = await shamal("migrate flux.yaml", { "flux.yaml": flux });
  expect([status, stderr]).toEqual([1, expect.stringContaining("give it a value with --filter")]);
  expect(stderr).not.toContain("no effect");
  expect(stdout).toContain(`password: \${password}`);
});

test("a jar becomes a project with its scripts, and nothing is overwritten", async () => {
  const folder = scratchFolder({});
  zip(join(folder, "app.jar"), { "flux.yaml": KAFKA, "resources/describe.py": "pass" });
  expect(await shamal("migrate app.jar --out app", folder)).toMatchObject({ status: 0, stdout: "" });
  expect(readFileSync(join(folder, "app/resources/describe.py"), "utf8")).toBe("pass");
  expect(await shamal("validate app/topology.yaml -c brokers=k", folder)).toMatchObject({ status: 0 });
  const again = await shamal("migrate app.jar --out app", folder);
  expect(again).toMatchObject({ status: 1, stderr: expect.stringContaining("is not overwritten") });
});
