// These topologies are what plain JavaScript can write, so most of them would not compile.
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { basicBolt, iterableSpout, shellBolt, shellSpout, spout, topology } from "shamal";
import { describe, expect, test } from "vitest";
import { blueprintOf } from "../../src/topology/builder.ts";
import { validate, warningsOf } from "../../src/topology/validate.ts";

const source = (options = {}) => shellSpout({ command: ["cat"], outputs: ["word"], ...options });
const sink = (options = {}) => shellBolt({ command: ["cat"], ...options });
const words = (config = {}) => topology("t", { config }).spout("words", source());
const from = { from: "words" };
const problemsOf = (built) => validate(blueprintOf(built)).map(({ message }) => message);
const warnings = (built) => warningsOf(blueprintOf(built)).map(({ message }) => message);
const only = (text: string) => [expect.stringContaining(text)];
const circular = {};
circular.self = circular;

describe("one mistake gives one problem", () => {
  const direct = { ...from, grouping: "direct" };
  const deadLetters = (streams) => sink({ streams, config: { "shamal.dead.letter.stream": "dead" } });
  test.each([
    ["has no spout", topology("t")],
    ['name is ""', topology("").spout("s", source())],
    ['start with "__"', words().bolt("__b", from, sink())],
    ['a stream of bolt "b" is "__s"', words().bolt("b", from, sink({ streams: { __s: ["a"] } }))],
    ["id of a bolt is 7", words().bolt(7, from, sink())],
    ['two components have the id "words"', words().spout("words", source())],
    ['declares the field "a" twice', words().bolt("b", from, sink({ outputs: ["a", "a"] }))],
    ['has the fields "word" for stream "default"', words().bolt("b", from, sink({ outputs: "word" }))],
    ['has the fields null for stream "a"', words().bolt("b", from, sink({ streams: { a: null } }))],
    ['has the fields "n"', topology("t").spout("s", iterableSpout({ outputs: "n", source: () => [] }))],
    ['not among its streams. Did you mean "default"?', topology("t").spout("s", source({ direct: ["defualt"] }))],
    ['has true in "direct"', topology("t").spout("s", source({ direct: true }))],
    ["only a bolt takes input", words().connect({ ...from, to: "words" })],
    ['no component. Did you mean "words"?', words().bolt("b", { from: "wrods" }, sink())],
    ['not declared. Did you mean "default"?', words().bolt("b", { ...from, stream: "defualt" }, sink())],
    ['lacks. Did you mean "word"?', words().bolt("b", { ...from, grouping: { fields: ["Word"] } }, sink())],
    ['lacks. There are: "word".', words().bolt("b", { ...from, grouping: { partialKey: ["count"] } }, sink())],
    ["by the fields []", words().bolt("b", { ...from, grouping: { fields: [] } }, sink())],
    ['by the fields "word"', words().bolt("b", { ...from, grouping: { fields: "word" } }, sink())],
    ['no grouping. Did you mean "shuffle"?', words().bolt("b", { ...from, grouping: "shufle" }, sink())],
    ['is "fields". It must be', words().bolt("b", { ...from, grouping: "fields" }, sink())],
    ["is null. It must be", words().bolt("b", { ...from, grouping: null }, sink())],
    ["custom grouping that is 3", words().bolt("b", { ...from, grouping: { custom: 3 } }, sink())],
    ["twice. Remove one", words().bolt("b", [from, { ...from, grouping: "all" }], sink())],
    ["a stream of their own", words().bolt("a", direct, sink()).bolt("b", from, sink())],
    [
      "is declared direct",
      topology("t")
        .spout("words", source({ direct: ["default"] }))
        .bolt("b", from, sink()),
    ],
    ['parallelism of bolt "b" is 1.5', words().bolt("b", from, sink(), { parallelism: 1.5 })],
    ['"topology.tasks" of bolt "b" is 0', words().bolt("b", from, sink(), { tasks: 0 })],
    ["concurrency", words().bolt("b", from, basicBolt({ concurrency: 0, create: () => ({}) }))],
    ['10000 of them for bolt "b". The limit is 10000', words().bolt("b", from, sink(), { parallelism: 10_000 })],
    ["of them for the ackers", words({ "topology.acker.executors": 1e9 })],
    ['command of bolt "b" is []', words().bolt("b", from, sink({ command: [] }))],
    ['is "python3 x.py". It must be a list', words().bolt("b", from, sink({ command: "python3 x.py" }))],
    ["item 2 of the command", words().bolt("b", from, sink({ command: ["sleep", 1] }))],
    ["NUL", words().bolt("b", from, sink({ command: ["a\0"] }))],
    ["NUL", words().bolt("b", from, sink({ env: { A: "\0" } }))],
    ['"A" in the env of bolt "b" is undefined', words().bolt("b", from, sink({ env: { A: undefined } }))],
    ['names "A=B"', words({ "topology.environment": { "A=B": 1 } })],
    ['is "2". It must be a whole number', words({ "topology.workers": "2" })],
    ["are reserved", words({ "shamal.colour": "red" })],
    ["holds bytes at .keys[0]", words({ mine: { keys: [new Uint8Array(1)] } })],
    ["is an instance of Date", words({ mine: new Date() })],
    ["is circular", words({ mine: circular })],
    ['no stream of bolt "b". Did you mean "dad"?', words().bolt("b", from, deadLetters({ dad: ["v", "e"] }))],
    ["It needs two", words().bolt("b", from, deadLetters({ dead: ["v"] }))],
    [
      "no bolt with a command",
      topology("t").spout("s", source({ config: { "shamal.dead.letter.stream": "default" } })),
    ],
    [
      'no bolt. Did you mean "sink"?',
      words()
        .bolt("sink", from, sink())
        .connect({ ...from, to: "snik" }),
    ],
    ["is a bolt, not a spout", topology("t").spout("words", sink()).bolt("b", from, sink())],
    ["is a function, not a bolt", words().bolt("b", from, sink)],
    ['an input of bolt "b" is "words"', words().bolt("b", "words", sink())],
    ['Did you mean "parallelism"?', words().bolt("b", from, sink(), { paralelism: 2 })],
    ['"create" of spout "s" is undefined', topology("t").spout("s", spout({}))],
  ])("%s", (text, built) => {
    expect(problemsOf(built)).toEqual(only(text));
  });
});

test.each([
  ["topology.workers", "2", true],
  ["topology.message.timeout.secs", "0.5", true],
  ["topology.debug", "true", true],
  ["topology.workers", "two", false],
  ["topology.debug", "1", false],
])("the setting %s, given as %j, is told to lose its quotes: %s", (key, value, isTold) => {
  const problems = problemsOf(words({ [key]: value }));
  expect(problems.map((problem) => problem.endsWith(" Remove its quotes."))).toEqual([isTold]);
});

test("accepts cycles, a direct grouping on a plain stream, unset settings and a dead-letter stream", () => {
  const config = { "shamal.dead.letter.stream": "dead" };
  const built = words({ "topology.max.spout.pending": null })
    .bolt("a", { ...from, grouping: "direct" }, sink({ outputs: [], streams: { dead: ["values", "error"] }, config }))
    .connect({ from: "a", to: "a" });
  expect([problemsOf(built), warnings(built)]).toEqual([[], []]);
});

test("reports every problem, each at the call that caused it", () => {
  const line = Number(/:(\d+):\d+\)?$/m.exec(new Error().stack)[1]);
  const first = topology("t", { config: { "topology.debug": 1 } });
  const second = first.bolt("b", [], sink(), { parallelism: 0 });
  const third = second.connect({ from: "nowhere", to: "b" });
  const file = fileURLToPath(import.meta.url);
  const places = validate(blueprintOf(third)).map(({ location }) => location);
  expect(places).toEqual([1, 1, 2, 3].map((offset) => ({ file, line: line + offset })));
});

describe("config keys", () => {
  test.each([
    ["topology.max.spout.pendng", "topology.max.spout.pending"],
    ["topology.wokrers", "topology.workers"],
    ["TOPOLOGY_MAX_SPOUT_PENDING", "topology.max.spout.pending"],
    ["topology.message.timeout", "topology.message.timeout.secs"],
    ["topology.message.timeout.ms", "topology.message.timeout.secs"],
    ["shamal.multilang.batch", "shamal.multilang.batching"],
  ])("%s is a misspelling", (key, meant) => {
    expect(problemsOf(words({ [key]: 1 }))).toEqual(only(`Did you mean "${meant}"?`));
  });

  test.each([
    "topology.worker.timeout.secs",
    "topology.users",
    "topology.name",
    "topology.eventlogger.executors",
    "topology.shellbolt.max.pending",
    "supervisor.worker.start.timeout.secs",
    "topology.tags",
    "pystorm.log.level",
    "debug",
  ])("%s is Storm's or the user's own", (key) => {
    expect([problemsOf(words({ [key]: 1 })), warnings(words({ [key]: 1 }))]).toEqual([[], []]);
  });
});

test.each([
  ["is ignored, as in Storm", words().bolt("b", from, sink({ config: { "topology.workers": 2 } }))],
  ['the one key "topology.max.spout.pending"', words({ topology: { max: { spout: { pending: 5 } } } })],
  ['the one key "topology.max.spout.pending"', words({ "max.spout.pending": 5 })],
  ["will never get a tuple", words().bolt("b", [], sink())],
])("only warns: %s", (text, built) => {
  expect([problemsOf(built), warnings(built)]).toEqual([[], only(text)]);
});

test("no argument makes the builder or validation throw", () => {
  const junk = fc.anything({ withBigInt: true, withDate: true, withMap: true, withTypedArray: true, maxDepth: 2 });
  const input = fc.oneof(junk, fc.record({ from: fc.constant("words"), stream: junk, grouping: junk }));
  const definition = fc.oneof(junk, fc.record({ command: junk, env: junk, cwd: junk, config: junk }).map(sink));
  const options = fc.oneof(junk, fc.record({ parallelism: junk, tasks: junk, config: junk }));
  fc.assert(
    fc.property(junk, input, definition, options, junk, (id, inputs, bolt, boltOptions, connection) => {
      const built = words().bolt(id, inputs, bolt, boltOptions).connect(connection);
      expect([...problemsOf(built), ...warnings(built)].length).toBeGreaterThan(0);
    }),
    { numRuns: 500 },
  );
});
