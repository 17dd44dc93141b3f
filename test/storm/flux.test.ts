import process from "node:process";
import { describe, expect, test } from "vitest";
import { loadFiles } from "../support/load-files.ts";

const SPOUT = "org.apache.storm.flux.wrappers.spouts.FluxShellSpout";
const BOLT = "org.apache.storm.flux.wrappers.bolts.FluxShellBolt";
const WORDS = "spouts: [{id: words, builtin: test-words}]\n";
const withBolt = (bolt: string, stream = "") =>
  `${WORDS}bolts: [{id: b, ${bolt}}]\nstreams: [{from: words, to: b, ${stream}}]`;

test("Flux's form and the short form give the same spec", async () => {
  const flux = await loadFiles(`
name: count
spouts:
  - id: lines
    className: ${SPOUT}
    constructorArgs: [[python3, lines.py, "a b"], [stale]]
    configMethods:
      - {name: setDefaultStream, args: [[line]]}
      - {name: setNamedStream, args: [report, [folder]]}
      - {name: addComponentConfig, args: [hosts, [a, b]]}
      - {name: setEnv, args: [{PORT: 0080}]}
    numTasks: -1
    cpuLoad: 10
bolts:
  - {id: log, className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt, parallelism: "2", numTasks: 4}
streams:
  - {name: decorative, from: lines, to: log, grouping: {type: FIELDS, args: [line]}}
  - {from: lines, to: log, grouping: {type: LOCAL_OR_SHUFFLE, streamId: report}}
`);
  const short = await loadFiles({
    "count.yml": `
spouts:
  - id: lines
    command: python3 lines.py 'a b'
    outputs: {default: [line], report: [folder]}
    env: {PORT: 0080}
    config: {hosts: [a, b]}
bolts: [{id: log, builtin: log, parallelism: 2, numTasks: 4}]
streams:
  - {from: lines, to: log, grouping: {fields: [line]}}
  - {from: lines, to: log, stream: report, grouping: local-or-shuffle}
`,
  });
  expect([flux.problems, flux.warnings]).toEqual([[], []]);
  expect(short.spec).toEqual(flux.spec);
  expect(flux.spec.components).toEqual([
    {
      id: "lines",
      role: "spout",
      shell: { command: ["python3", "lines.py", "a b"], env: { PORT: "0080" } },
      streams: [
        { id: "default", fields: ["line"], direct: false },
        { id: "report", fields: ["folder"], direct: false },
      ],
      inputs: [],
      parallelism: 1,
      config: { hosts: ["a", "b"] },
    },
    {
      id: "log",
      role: "bolt",
      streams: [],
      inputs: [
        { from: "lines", stream: "default", grouping: { type: "fields", fields: ["line"] } },
        { from: "lines", stream: "report", grouping: { type: "local-or-shuffle" } },
      ],
      parallelism: 2,
      config: { "topology.tasks": 4 },
    },
  ]);
});

test("components stand for data, in refs, reflists and properties", async () => {
  const { spec } = await loadFiles(`${WORDS}
components:
  - {id: python, className: java.lang.String, constructorArgs: [python3]}
  - {id: script, className: java.lang.String, constructorArgs: [b.py]}
  - {id: key, className: org.apache.storm.tuple.Fields, constructorArgs: [[word]]}
  - {id: env, className: java.util.HashMap, configMethods: [{name: put, args: [PY, {ref: python}]}]}
  - {id: fields, className: java.util.ArrayList, configMethods: [{name: add, args: [x]}]}
bolts:
  - id: b
    className: ${BOLT}
    constructorArgs: [{reflist: [python, script]}]
    properties: [{name: env, ref: env}, {name: defaultStream, value: [y]}]
    configMethods:
      - {name: setNamedStream, args: [more, {ref: fields}]}
      - {name: addComponentConfig, args: [deep, [{ref: python}]]}
      - {name: changeChildCWD, args: [false]}
streams:
  - from: words
    to: b
    grouping:
      type: CUSTOM
      customClass: {className: org.apache.storm.grouping.PartialKeyGrouping, constructorArgs: [{ref: key}]}
`);
  expect(spec.components[1]).toMatchObject({
    shell: { command: ["python3", "b.py"], env: { PY: "python3" }, cwd: process.cwd() },
    streams: [{ fields: ["y"] }, { id: "more", fields: ["x"] }],
    config: { deep: [{ ref: "python" }] },
    inputs: [{ grouping: { type: "partial-key", fields: ["word"] } }],
  });
});

test.each([
  ["", { type: "shuffle" }],
  ["grouping: ALL", { type: "all" }],
  ["grouping: {type: localOrShuffle}", { type: "local-or-shuffle" }],
  ["grouping: {type: NONE}", { type: "none" }],
  ["grouping: {type: DIRECT}", { type: "direct" }],
  ["grouping: {partialKey: [word]}", { type: "partial-key", fields: ["word"] }],
  ["grouping: {type: PARTIAL_KEY, args: [word]}", { type: "partial-key", fields: ["word"] }],
  [
    "grouping: {type: CUSTOM, customClass: {className: org.apache.storm.grouping.PartialKeyGrouping}}",
    { type: "partial-key", fields: ["word"] },
  ],
])("a stream with '%s'", async (stream, grouping) => {
  const { spec } = await loadFiles(withBolt("builtin: log", stream));
  expect(spec.components[1].inputs[0].grouping).toEqual(grouping);
});

test("the short form declares direct streams and a working directory", async () => {
  const { spec } = await loadFiles(withBolt("command: [cat], outputs: [on, n], direct: [default], cwd: ."));
  expect(spec.components[1]).toMatchObject({ shell: { cwd: "." }, streams: [{ fields: ["on", "n"], direct: true }] });
});

test("TestWordSpout(false) is limited to one task", async () => {
  const { spec } = await loadFiles(
    "spouts: [{id: s, className: org.apache.storm.testing.TestWordSpout, constructorArgs: [false]}]",
  );
  expect(spec.components[0].config).toEqual({ "topology.max.task.parallelism": 1 });
});

test("a bolt that no stream leads to is left out, with a warning", async () => {
  const { spec, warnings } = await loadFiles(`${WORDS}bolts: [{id: spare, builtin: log}]`);
  expect(spec.components.map(({ id }) => id)).toEqual(["words"]);
  expect(warnings).toEqual(['t.yaml:2:9: no stream leads to bolt "spare", so it is left out, as in Storm.']);
});

describe("modules", () => {
  const parts = `
import { basicBolt, iterableSpout } from "shamal";
export default iterableSpout({ outputs: ["n"], source: (): number[][] => [[1]] });
export const drop = basicBolt({ config: { a: 1, b: 1 }, create: () => ({ execute() {} }) });
export const first = ({ tasks }) => () => tasks[0];`;

  test("give components and groupings, relative to the YAML", async () => {
    const { spec, blueprint } = await loadFiles({
      "conf/t.yaml": `
spouts: [{id: s, module: ../parts.ts}]
bolts: [{id: b, module: ../parts.ts, export: drop, config: {b: 2}}]
streams: [{from: s, to: b, grouping: {module: ../parts.ts, export: first}}]`,
      "parts.ts": parts,
    });
    expect([...blueprint.natives.keys()]).toEqual(["s", "b"]);
    expect(spec.components[1].config).toEqual({ a: 1, b: 2 });
    expect(blueprint.groupings.get(spec.components[1].inputs[0].grouping.name)({ tasks: [5, 6] })([])).toBe(5);
  });

  test.each([
    ["module: parts.ts", "is a spout, not a bolt"],
    ["module: parts.ts, export: dorp", 'Did you mean "drop"?'],
    ["module: Parts.tx", 'does not exist. Did you mean "parts.ts"?'],
    ["module: broken.ts", "broken.ts:2: no licence"],
  ])("%s is refused", async (bolt, text) => {
    const files = { "t.yaml": withBolt(bolt), "parts.ts": parts, "broken.ts": '\nthrow new Error("no licence");' };
    expect((await loadFiles(files)).problems).toEqual([expect.stringContaining(text)]);
  });
});

test.each([
  [withBolt("className: com.acme.Split"), 'bolt "b" needs the Java class "com.acme.Split"'],
  [withBolt("className: FluxShellBolt"), `Did you mean "${BOLT}"?`],
  [withBolt(`className: ${SPOUT}`), 'Move it to "spouts"'],
  [withBolt(`className: ${BOLT}`), "has 0 arguments. It takes [[command...]] or"],
  [withBolt(`className: ${BOLT}, constructorArgs: [cat]`), 'is "cat". It must be a list'],
  [withBolt(`className: ${BOLT}, constructorArgs: [{ref: cat}]`), 'no earlier entry of "components"'],
  [withBolt(`className: ${BOLT}, constructorArgs: [[cat]], configMethods: [{name: setEvn}]`), 'mean "setEnv"?'],
  [withBolt(`className: ${BOLT}, constructorArgs: [[cat]], factory: of`), "names a factory"],
  [withBolt("parallelism: 2"), "does not say what it runs"],
  [withBolt("command: cat, builtin: log"), 'has both "command" and "builtin"'],
  [withBolt("builtin: test-words"), "no built-in bolt"],
  [withBolt("builtin: log, env: {A: b}"), 'goes only with "command"'],
  [withBolt("Command: cat"), 'Did you mean "command"?'],
  [withBolt("command: cat, outputs: word"), "must be a list"],
  [withBolt("command: cat, outputs: [a], direct: [defualt]"), 'Did you mean "default"?'],
  [withBolt("command: cat, parallelism: many"), 'is "many". It must be a whole number'],
  [withBolt("command: cat, config: {key: !!binary AQI=}"), "is bytes"],
  [withBolt("command: cat", "grouping: FIELDS"), "by the fields []"],
  [withBolt("command: cat", "grouping: {type: ALL, fields: [word]}"), "belongs to a fields grouping"],
  [withBolt("command: cat", "grouping: {args: [word]}"), 'Add "type: FIELDS"'],
  [withBolt("command: cat", "grouping: CUSTOM"), 'needs "module" or "customClass"'],
  [withBolt("command: cat", "grouping: {type: CUSTOM, customClass: {className: a.B}}"), 'Java class "a.B"'],
  [`${WORDS}components: [{id: zk, className: a.ZkHosts}]`, 'component "zk" needs the Java class "a.ZkHosts"'],
  [`${WORDS}workerHooks: [{id: h, className: a.Hook}]`, '"workerHooks" needs the Java class "a.Hook"'],
  [`${WORDS}topologySource: {className: a.Main}`, '"topologySource" needs the Java class "a.Main"'],
  [`${WORDS}bolts: {id: b}`, '"bolts" is {"id":"b"}. It must be a list'],
  [`${WORDS}bolts: [{command: cat}]`, 'a bolt has no "id"'],
  [`${WORDS}streams: [{from: words}]`, 'the stream from "words" has no "to"'],
  [`${WORDS}streams: [{from: words, to: words}]`, "only a bolt takes input"],
])("one problem: %#", async (yaml, text) => {
  expect((await loadFiles(yaml)).problems).toEqual([expect.stringContaining(text)]);
});

test("problems of shape and of meaning come together, in order, and none echoes another", async () => {
  const { problems } = await loadFiles(`config:
  topology.debug: 1
spout:
  - {id: words, builtin: test-words}
bolts:
  - {id: split, className: com.acme.Split}
  - {id: count, command: cat, parallelism: 0}
streams:
  - {from: words, to: split, grouping: {fields: [word, wrod]}}
  - {from: split, to: count, stream: unknowable}
  - {from: words, to: cuont}
`);
  const places = ["2:3", "3:1", "6:28", "7:44", "9:56", "11:23"];
  expect(problems.map((problem) => problem.split(": ")[0])).toEqual(places.map((place) => `t.yaml:${place}`));
});

test("refs that multiply are refused", async () => {
  const levels = Array.from(
    { length: 40 },
    (_, n) => `  - {id: c${n + 1}, className: java.util.ArrayList, constructorArgs: [{reflist: [c${n}, c${n}]}]}`,
  );
  const yaml = `${WORDS}components:\n  - {id: c0, className: java.util.ArrayList}\n${levels.join("\n")}`;
  expect((await loadFiles(yaml)).problems).toEqual([expect.stringContaining("beyond the limit of 1000 values")]);
});
