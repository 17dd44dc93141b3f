// What schema/topology.json is made from.

import { BUILTINS } from "../../src/storm/builtins.ts";
import { TRIDENT_SOURCES } from "../../src/storm/trident-catalog.ts";
import { streamSchema } from "../../src/storm/trident-schema.ts";
import { SECTIONS } from "../../src/storm/yaml-sections.ts";
import { SECRET_REFERENCE } from "../../src/topology/secret-reference.ts";
import { SETTINGS } from "../../src/topology/settings.ts";
import { KEYED_GROUPINGS, KEYLESS_GROUPINGS, LINE_FORMATS } from "../../src/topology/spec.ts";
import { ABOUTS, yamlSchemaOf } from "./options.ts";

const ref = (name, description) => ({ $ref: `#/definitions/${name}`, description });
const text = (description) => ref("text", description);
const list = (items, description) => ({ type: ["array", "null"], items, description });
const record = (properties, required = []) => ({ type: "object", properties, required, additionalProperties: false });
/** A placeholder may stand for a value of any type. */
const typed = (schema, description) => ({ anyOf: [schema, ref("placeholder"), { type: "null" }], description });
const count = (description) => typed({ type: ["integer", "string"], pattern: "^[-+]?\\d+$" }, description);
const anyCase = (names) => ({
  anyOf: [{ enum: names }, { type: "string", pattern: `^(${names.map(loosely).join("|")})$` }, ref("placeholder")],
});
const loosely = (name) =>
  name.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`).replaceAll("-", "[-_ ]?");

const javaObject = {
  className: text("A class of Flux or Storm that Shamal has an equivalent of."),
  constructorArgs: list({}),
  configMethods: list(record({ name: text(), args: list({}) }, ["name"])),
  properties: list({ type: "object", required: ["name"] }),
  factory: text(),
  factoryArgs: list({}),
};

const sections = Object.fromEntries(
  await Promise.all(Object.entries(SECTIONS).map(async ([key, load]) => [key, yamlSchemaOf((await load()).schema)])),
);
const aboutsOf = (role) => ABOUTS.filter((about) => about.role === role);
const kinds = ["command", "module", "builtin", "className"].map((key) => ({ required: [key] }));
/** A section may be all that a bolt runs. */
const sectionsAlone = Object.keys(sections).map((key) => ({ required: [key], not: { anyOf: kinds } }));

const component = (role) => ({
  ...record(
    {
      id: text("Its name in streams and in the log."),
      command: ref("command", "A program that speaks multilang, unless `lines` is set. No shell runs it."),
      module: text("A TypeScript or JavaScript file, relative to this one."),
      export: text("The module's export. Default: default."),
      builtin: anyCase([
        ...Object.keys(BUILTINS).filter((name) => BUILTINS[name].role === role),
        ...aboutsOf(role).map(({ name }) => name),
      ]),
      options: { type: ["object", "null"], description: "The options of a builtin." },
      ...(role === "bolt" && sections),
      outputs: {
        anyOf: [ref("names"), { type: "object", additionalProperties: ref("names") }],
        description: "The fields of the stream default, or a map from stream to fields.",
      },
      direct: ref("names", "The streams whose emits name their receiving task."),
      env: {
        type: ["object", "null"],
        additionalProperties: { allOf: [text(), ref("secrets")] },
        description: "Added to the command's environment.",
      },
      cwd: text("The command's working directory, relative to the resources folder."),
      build: ref("command", "Run once, in the working directory, before anything starts."),
      lines: { ...anyCase([...LINE_FORMATS]), description: "For a program that reads and writes plain lines." },
      config: ref("config", "Overrides the topology's config."),
      parallelism: count("Executors. Default 1."),
      numTasks: count("Default: the parallelism."),
      ...javaObject,
      onHeapMemoryLoad: {},
      offHeapMemoryLoad: {},
      cpuLoad: {},
    },
    ["id"],
  ),
  anyOf: [{ oneOf: kinds }, ...(role === "bolt" ? sectionsAlone : [])],
  allOf: [
    { dependencies: { options: ["builtin"] } },
    ...aboutsOf(role).map(({ name, summary, options }) => ({
      if: { properties: { builtin: { const: name } }, required: ["builtin"] },
      // biome-ignore lint/suspicious/noThenProperty: JSON Schema names it so.
      then: { properties: { options: { ...yamlSchemaOf(options), description: summary } } },
    })),
  ],
});

const sources = await Promise.all(Object.values(TRIDENT_SOURCES).map(async (load) => (await load()).about));
const tridentStream = {
  ...yamlSchemaOf(streamSchema),
  allOf: [
    { properties: { source: anyCase(Object.keys(TRIDENT_SOURCES)) } },
    ...sources.map(({ name, summary, options }) => ({
      if: { properties: { source: { const: name } }, required: ["source"] },
      // biome-ignore lint/suspicious/noThenProperty: JSON Schema names it so.
      then: { properties: { options: { ...yamlSchemaOf(options), description: summary } } },
    })),
  ],
};

const groupingType = anyCase([...KEYLESS_GROUPINGS, ...KEYED_GROUPINGS, "custom"]);
const grouping = record({
  type: groupingType,
  streamId: text(),
  args: ref("names"),
  customClass: record(javaObject, ["className"]),
  fields: ref("names", "Equal values in these fields reach the same task."),
  partialKey: ref("names", "Equal values in these fields reach one of two tasks."),
  module: text("A file that exports a CustomGrouping."),
  export: text(),
});

const settings = Object.entries(SETTINGS).map(([key, { type, fallback, description }]) => [
  key,
  { ...typed(type.schema, description), default: fallback },
]);

export const SCHEMA = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "A Shamal topology",
  ...record({
    name: text("Default: the file's name without its extension."),
    config: ref("config"),
    spouts: list(component("spout")),
    bolts: list(component("bolt")),
    streams: list(
      record(
        {
          from: text(),
          to: text(),
          stream: text("Default: default."),
          grouping: { anyOf: [groupingType, grouping], description: "Default: shuffle." },
          name: text(),
        },
        ["from", "to"],
      ),
    ),
    trident: list(tridentStream, "The streams of a Trident topology, in place of spouts and bolts."),
    hooks: list(
      { anyOf: [text(), record({ module: text(), export: text() }, ["module"])] },
      "Modules that export task hooks, worker hooks or a metrics consumer.",
    ),
    includes: list({
      anyOf: [
        text(),
        record({ file: text(), resource: typed({ type: "boolean" }), override: typed({ type: "boolean" }) }, ["file"]),
      ],
    }),
    components: list(record({ id: text(), ...javaObject }, ["id", "className"]), "Data for ref and reflist."),
  }),
  patternProperties: { "^x-": {} },
  definitions: {
    text: { type: ["string", "number", "boolean"] },
    names: list(text()),
    placeholder: { type: "string", pattern: "\\$\\{.+\\}" },
    secrets: {
      description: "secret:env:NAME and secret:file:/PATH stand for a value that is read on the worker.",
      anyOf: [
        { type: ["number", "boolean", "null"] },
        { type: "string", pattern: SECRET_REFERENCE.source },
        { type: "string", not: { pattern: "^secrets?:" } },
        ref("placeholder"),
        { type: "array", items: ref("secrets") },
        { type: "object", additionalProperties: ref("secrets") },
      ],
    },
    command: { type: ["string", "array"], items: text() },
    config: {
      type: ["object", "null"],
      properties: Object.fromEntries(settings),
      additionalProperties: ref("secrets"),
      propertyNames: {
        anyOf: [
          { not: { pattern: "^shamal\\." } },
          { enum: Object.keys(SETTINGS).filter((key) => key.startsWith("shamal.")) },
        ],
      },
    },
  },
};
