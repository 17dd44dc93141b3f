import { describe, expect, test } from "vitest";
import { basicBolt, spout, topology } from "../../src/index.ts";
import { listSpout, numbers, simulate } from "../support/simulation.ts";

/** What each of three tasks receives. */
async function spread(grouping, source) {
  const received = [[], [], []];
  const sink = basicBolt({
    create: ({ taskIndex }) => ({ execute: (tuple) => void received[taskIndex].push(tuple.values[0]) }),
  });
  const result = await simulate(() =>
    topology("t").spout("s", source).bolt("sink", { from: "s", grouping }, sink, { parallelism: 1, tasks: 3 }),
  );
  return Object.assign(received, { result });
}

const sizes = (received) => received.map((values) => values.length);
const emitting = (emit, declaration = { outputs: ["a", "b"] }) =>
  spout({
    ...declaration,
    create: (context) => ({
      next(out) {
        out.finish();
        emit(out, context);
      },
    }),
  });

test.each([
  ["shuffle", [30, 30, 30]],
  ["local-or-shuffle", [30, 30, 30]],
  ["all", [90, 90, 90]],
  ["global", [90, 0, 0]],
])("%s spreads 90 tuples as %j", async (grouping, expected) => {
  expect(sizes(await spread(grouping, listSpout(numbers(90))))).toEqual(expected);
});

test("none gives each tuple to one task, in order", async () => {
  const received = await spread("none", listSpout(numbers(90)));
  expect(received.flat().sort((a, b) => a - b)).toEqual(numbers(90).flat());
  for (const values of received) expect(values).toEqual(values.toSorted((a, b) => a - b));
  expect(Math.min(...sizes(received))).toBeGreaterThan(10);
});

test("fields keeps each key on one task, whatever the other fields hold", async () => {
  const rows = numbers(200).map(([n]) => [n % 20, n]);
  const received = await spread({ fields: ["key"] }, listSpout(rows, { outputs: ["key", "n"] }));
  expect(received.flatMap((keys) => [...new Set(keys)])).toHaveLength(20);
  expect(sizes(received)).not.toContain(0);
});

test("partial key splits a hot key evenly over two tasks", async () => {
  const received = await spread({ partialKey: ["value"] }, listSpout(new Array(100).fill(["hot"])));
  expect(sizes(received).sort()).toEqual([0, 50, 50]);
});

test("a custom grouping picks one task, several or none", async () => {
  const custom =
    ({ tasks }) =>
    ([n]) =>
      n === 0 ? tasks[2] : tasks.slice(0, n - 1);
  expect([...(await spread({ custom }, listSpout(numbers(4))))]).toEqual([[2, 3], [3], [0]]);
});

test("a direct emit goes to the task that it names, and emit returns the tasks", async () => {
  let returned = [];
  const direct = emitting(
    (out, { tasksOf }) => {
      returned = out.emit(["x"], { task: tasksOf("sink")[1] });
    },
    { outputs: ["a"], direct: ["default"] },
  );
  expect([...(await spread("direct", direct))]).toEqual([[], ["x"], []]);
  expect(returned).toEqual([4]);
});

test("named streams reach only their subscribers, each by its own grouping", async () => {
  const seen = [];
  const record = basicBolt({
    create: ({ componentId }) => ({
      execute: (t) => void seen.push([componentId, t.component, t.stream, t.task, t.fields, t.values]),
    }),
  });
  let returned = [];
  const source = emitting(
    (out) => {
      out.emit({ b: 2, a: 1 });
      returned = out.emit({ c: 3 }, { stream: "side" });
    },
    { outputs: ["a", "b"], streams: { side: ["c"] } },
  );
  await simulate(() =>
    topology("t")
      .spout("s", source)
      .bolt("both", [{ from: "s" }, { from: "s", stream: "side" }], record)
      .bolt("one", { from: "s", stream: "side" }, record),
  );
  expect(returned).toEqual([2, 3]);
  expect(seen.sort()).toEqual([
    ["both", "s", "default", 4, ["a", "b"], [1, 2]],
    ["both", "s", "side", 4, ["c"], [3]],
    ["one", "s", "side", 4, ["c"], [3]],
  ]);
});

test("an array may be reused after it is emitted", async () => {
  const reusing = emitting((out) => {
    const values = [0, 0];
    for (; values[0] < 3; values[0]++) out.emit(values);
  });
  expect((await spread("global", reusing))[0]).toEqual([0, 1, 2]);
});

describe("emit refuses", () => {
  test.each([
    [
      "shuffle",
      (out) => out.emit([1, 2], { stream: "nope" }),
      'on stream "nope", which this component does not declare. It declares "default" [a, b]',
    ],
    ["shuffle", (out) => out.emit([1]), 'emitted 1 value, [1], but stream "default" declares 2 fields, [a, b]'],
    ["shuffle", (out) => out.emit({ a: 1 }), 'emitted the fields [a], but stream "default" declares [a, b]'],
    ["shuffle", (out) => out.emit({ a: 1, bb: 2 }), 'has no field "bb". Did you mean "b"?'],
    ["shuffle", (out) => out.emit("text"), "emit takes an object with the fields [a, b], or an array"],
    ["shuffle", (out) => out.emit([1, new URL("a:b")]), "values[1] is an instance of URL"],
    ["shuffle", (out) => out.emit([1, 2], { task: 3 }), "no bolt subscribes to it by direct grouping"],
    ["direct", (out) => out.emit([1, 2]), "an emit must name one of the tasks [3, 4, 5]"],
    ["direct", (out) => out.emit([1, 2], { task: 9 }), "its direct subscribers are the tasks [3, 4, 5]"],
    [{ custom: () => () => 9 }, (out) => out.emit([1, 2]), 'the custom grouping of "sink" chose task 9'],
  ])("case %#", async (grouping, emit, message) => {
    let refusal = "";
    const catching = (out) => {
      try {
        emit(out);
      } catch (error) {
        refusal = error.message;
      }
    };
    expect((await spread(grouping, emitting(catching))).flat()).toEqual([]);
    expect(refusal).toContain(message);
  });
});
