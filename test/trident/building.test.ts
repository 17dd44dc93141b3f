import { describe, expect, test } from "vitest";
import { obstaclesToStorm } from "../../src/storm/package/portability.ts";
import { testTopology } from "../../src/testing/index.ts";
import { blueprintOf } from "../../src/topology/builder.ts";
import { validate, warningsOf } from "../../src/topology/validate.ts";
import { aggregator, count, reducer, shellFunction, sum, trident } from "../../src/trident/index.ts";
import { listSpout, PlainState } from "./support.ts";

function built(add: (stream, topology) => unknown, kind = "transactional") {
  const topology = trident("built");
  add(topology.newStream("lines", listSpout(["line", "n"], [], kind)), topology);
  return blueprintOf(topology);
}

const persist = (stream, state = new PlainState()) =>
  stream.groupBy("line").persistentAggregate("counts", state, { count: count() });

describe("the planner", () => {
  const layoutOf = ({ spec }) => spec.components.map(({ id, parallelism }) => `${id} x${parallelism}`);

  test("fuses the steps between repartitions, which take their largest hint", () => {
    const blueprint = built((stream, topology) => {
      const split = stream
        .parallelismHint(2)
        .filter(() => true)
        .shuffle();
      const words = split
        .each(["word"], () => {})
        .parallelismHint(3)
        .name("split")
        .project("line")
        .parallelismHint(2);
      topology.newDRPCStream("count").stateQuery(persist(words).parallelismHint(4), "args");
    });
    expect(layoutOf(blueprint)).toEqual([
      ...["coordinator x1", "count-requests x1", "lines x2", "split x3", "count-args x1"],
      ...["counts x4", "count-reply x1"],
    ]);
    expect([validate(blueprint), warningsOf(blueprint)]).toEqual([[], []]);
  });

  test("gives a step's config to its component, and a spout's to the coordinator too", () => {
    const pin = (host: string) => ({ "shamal.placement.hosts": [host] });
    const { spec } = built((stream) => persist(stream.config(pin("files"))).config(pin("disk")));
    const hosts = spec.components.map(({ id, config }) => `${id} ${config["shamal.placement.hosts"]}`);
    expect(hosts).toEqual(["coordinator files", "lines files", "counts disk"]);
  });

  test("sends one row a key across the repartition, if it aggregates with combiners", async () => {
    const chunksOf = async (aggregate) => {
      const topology = trident("combined");
      const lines = topology.newStream("lines", listSpout(["line"], [[["a"], ["b"], ["a"], ["a"]]]));
      lines.groupBy("line").aggregate({ aggregate }).name("sums");
      const running = await testTopology(topology);
      await running.stop();
      return running.emitted("lines", "to-sums").map(({ rows }) => rows);
    };
    expect(await chunksOf(count())).toEqual([
      [
        ["a", 3],
        ["b", 1],
      ],
    ]);
    expect((await chunksOf(reducer({ init: () => 0, reduce: (n) => n + 1 })))[0]).toHaveLength(4);
  });

  test("says that the topology cannot go to Storm", () => {
    expect(obstaclesToStorm(built(persist)).map(({ message }) => message)).toEqual([
      expect.stringContaining("a Trident topology is not portable"),
    ]);
  });
});

describe("a mistake is reported once, at its line", () => {
  const general = aggregator({ outputs: ["x"], init() {}, aggregate() {}, complete() {} });
  test.each([
    [(s) => s.groupBy("lien"), 'groupBy() names the field "lien", but the stream has [line, n]. Did you mean "line"?'],
    [(s) => s.project("n").partitionBy("line"), 'partitionBy() names the field "line", but the stream has [n].'],
    [(s) => s.aggregate({ total: sum("size") }), 'aggregate() names the field "size", but the stream has [line, n].'],
    [(s) => s.max("size"), 'max() names the field "size"'],
    [(s) => s.groupBy(), "groupBy() names no field. The stream has [line, n]."],
    [(s) => s.each(["n"], () => {}), 'each() would give the stream the field "n" twice.'],
    [(s) => s.groupBy("n").aggregate({ n: count() }), 'aggregate() would give the stream the field "n" twice.'],
    [(s) => s.each(["word"]), "It takes the new fields, and then a function."],
    [(s) => s.aggregate(count()), "It takes aggregates by field, such as { count: count() }"],
    [(s) => s.aggregate({ count }), 'It takes a combiner or a reducer for "count", such as count().'],
    [(s) => s.persistentAggregate("x", new PlainState(), general), "takes combiners and reducers"],
    [
      (s) => s.persistentAggregate("lines", new PlainState(), { count: count() }),
      "as another spout, state or window is",
    ],
    [(s) => persist(s, { fault: 'has the unknown option "stor".' }), 'a state that has the unknown option "stor".'],
    [(s) => s.each(shellFunction({ command: "cat" })), 'each() was given a function that has "command" "cat".'],
    [(s) => s.parallelismHint(0), "parallelismHint() was given 0. It takes a whole number, 1 or more."],
    [(s) => s.merge(s.project("n")), "merge() was given a stream of [n] for one of [line, n]."],
    [(s) => s.join(s.project("n"), { on: ["n"], type: "full" }), 'one of inner, left, right, outer as "type"'],
    [(s) => s.window({ length: "5" }, { count: count() }), 'as "length" a number of rows, or a duration with a unit'],
    [(s) => s.window({ length: 5, slide: 6 }, { count: count() }), "that is no longer than the length"],
    [(s) => s.window({ length: 5, store: 3 }, { count: count() }), 'was given 3. It takes as "store" a name'],
    [(s) => s.window({ length: 5, slid: 1 }, { count: count() }), 'unknown option "slid". Did you mean "slide"?'],
    [
      (s) => s.stateQuery(persist(s), "line", "n"),
      'was given the key [line, n], but state "counts" is keyed by [line].',
    ],
    [(s) => s.stateQuery(new PlainState(), "n"), "It takes a state that this topology has made."],
    [
      (s, t) => t.newDRPCStream("f").merge(s.map(["args"], () => [])),
      "cannot put a DRPC stream together with a spout's",
    ],
    [(_, t) => t.newDRPCStream("f").window({ length: 2 }, { n: count() }), "since a request is never committed"],
    [(_, t) => [t.newDRPCStream("f"), t.newDRPCStream("f")], "which has a stream already"],
    [(_, t) => t.newStream("other", undefined), "It takes a Trident spout."],
  ])("%#", (add, message) => {
    const location = { file: expect.stringContaining("building.test.ts"), line: expect.any(Number) };
    expect(validate(built(add))).toEqual([{ message: expect.stringContaining(message), location }]);
  });
});

describe("a pair that is not exactly-once is warned of", () => {
  const state = (kind: string) => ({ kind, open() {} });
  test.each([
    ["transactional", "transactional", undefined],
    ["transactional", "opaque", undefined],
    ["opaque", "opaque", undefined],
    ["opaque", "transactional", "it is transactional, but a replay may bring it other rows"],
    ["transactional", "non-transactional", "it is non-transactional"],
    ["opaque", "non-transactional", "it is non-transactional"],
    ["non-transactional", "opaque", "its spout is non-transactional"],
    ["non-transactional", "transactional", "its spout is non-transactional"],
  ])("a %s spout with a %s state", (spout, kind, why) => {
    const warnings = warningsOf(built((stream) => persist(stream, state(kind)), spout)).map(({ message }) => message);
    expect(warnings).toEqual(why ? [expect.stringContaining(`"counts" is not updated exactly once: ${why}`)] : []);
  });

  test("rows that have passed through a query are opaque", () => {
    const last = reducer({ init: () => null, reduce: (_value, { count }) => count });
    const blueprint = built((stream) =>
      stream.stateQuery(persist(stream), "line").persistentAggregate("last", state("transactional"), { last }),
    );
    expect(warningsOf(blueprint)).toHaveLength(1);
  });
});
