import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { COMPONENT_KEYS } from "../../src/storm/flux-component.ts";
import { GROUPING_KEYS } from "../../src/storm/flux-grouping.ts";
import { SECTIONS } from "../../src/storm/yaml-sections.ts";
import { SCHEMA } from "./schema.ts";

const root = new URL("../../", import.meta.url);
const validate = new Ajv({ strict: false }).compile(JSON.parse(JSON.stringify(SCHEMA)));
const filesIn = (folder, extension) =>
  readdirSync(new URL(folder, root), { recursive: true })
    .filter((name) => name.endsWith(extension))
    .map((name) => [`${folder}/${name}`, readFileSync(new URL(`${folder}/${name}`, root), "utf8")]);

test("schema/topology.json is up to date", async () => {
  await expect(`${JSON.stringify(SCHEMA, null, 2)}\n`).toMatchFileSnapshot("../../schema/topology.json");
});

test("it has the keys that the loader reads", () => {
  const { bolts, streams } = SCHEMA.properties;
  expect(Object.keys(bolts.items.properties).sort()).toEqual([...COMPONENT_KEYS, ...Object.keys(SECTIONS)].sort());
  expect(Object.keys(streams.items.properties.grouping.anyOf[1].properties).sort()).toEqual([...GROUPING_KEYS].sort());
});

test.each([
  ...["examples", "templates", "bench/workloads", "test/integration"].flatMap((folder) => filesIn(folder, ".yaml")),
  ...filesIn("docs", ".md")
    // Two show storm.yaml, and the last a topology with work left to do.
    .filter(([name]) => !/(operations|rest|migrating)\.md$/.test(name))
    .flatMap(([name, page]) => [...page.matchAll(/^```yaml\n(.*?)^```$/gms)].map(([, text]) => [name, text])),
])("it accepts %s", (_name, text) => {
  expect(validate(parse(text, { merge: true })) || validate.errors).toBe(true);
});

test.each([
  "bolt: []",
  "bolts: [{ id: a }]",
  "bolts: [{ id: a, command: x, module: y }]",
  "bolts: [{ id: a, command: x, paralelism: 2 }]",
  "bolts: [{ id: a, command: x, parallelism: many }]",
  "bolts: [{ id: a, builtin: test-words }]",
  "streams: [{ from: a }]",
  "streams: [{ from: a, to: b, grouping: shufle }]",
  "config: { topology.debug: 1 }",
  "config: { topology.message.timeout.secs: 0 }",
  "config: { shamal.strikt: true }",
  "config: { db: { password: 'secret:DB' } }",
  "bolts: [{ id: a, command: x, env: { KEY: 'secret:file:key' } }]",
])("it rejects %s", (text) => {
  expect(validate(parse(text))).toBe(false);
});
