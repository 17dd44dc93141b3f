import { expect, test } from "vitest";
import { sleep } from "../../src/engine/clock.ts";
import { basicBolt, spout, topology } from "../../src/index.ts";
import { listSpout, numbers } from "../support/simulation.ts";
import { SimulatedWorkers } from "./simulated-workers.ts";

const counting = (counts, work = () => {}, more = {}) =>
  basicBolt({
    ...more,
    create: ({ taskIndex, componentId }) => ({
      execute(tuple, out) {
        counts[componentId + taskIndex] = (counts[componentId + taskIndex] ?? 0) + 1;
        return work(taskIndex, tuple, out);
      },
    }),
  });

test("a stuck task holds up its own spout, within bounds, and no other on the same link", async () => {
  const counts = {};
  let [emitted, release] = [0, undefined];
  const stuck = new Promise((resolve) => (release = resolve));
  const endless = spout({ outputs: ["n"], create: () => ({ next: (out) => void out.emit([emitted++]) }) });
  const build = () =>
    topology("t")
      .spout("a", endless)
      .spout("b", listSpout(numbers(3000)))
      .bolt(
        "stuck",
        { from: "a" },
        counting(counts, () => stuck),
        { parallelism: 2 },
      )
      .bolt("quick", { from: "b" }, counting(counts), { parallelism: 2 });
  const workers = new SimulatedWorkers(1, 2, build);
  const losses = await workers.run(async ({ clock, ending }) => {
    while (counts.quick0 + counts.quick1 !== 3000) await clock.sleep(10);
    expect(emitted).toBeLessThan(50);
    ending.drain();
    release();
  });
  expect([losses, counts.stuck0 + counts.stuck1]).toEqual([[], emitted]);
});

test.each([
  [0, false, 0.1],
  [1, false, 0.1],
  [0, true, 0.5],
])("with task %i slow and load awareness off: %s, it gets at most %f of a shuffle", async (slow, off, share) => {
  const counts = {};
  const build = ({ clock }) =>
    topology("t")
      .spout("s", listSpout(numbers(2000)))
      .bolt(
        "b",
        { from: "s" },
        counting(counts, (index) => sleep(clock, index === slow ? 50 : 1)),
        { parallelism: 2 },
      );
  await new SimulatedWorkers(1, 2, build, { "topology.disable.loadaware.messaging": off }).run();
  expect(counts[`b${slow}`] / 2000)[off ? "toBe" : "toBeLessThan"](share);
});

test("local-or-shuffle crosses no link", async () => {
  const counts = {};
  const build = () =>
    topology("t")
      .spout("s", listSpout(numbers(50)), { parallelism: 2 })
      .bolt("b", { from: "s", grouping: "local-or-shuffle" }, counting(counts), { parallelism: 4 });
  const workers = new SimulatedWorkers(1, 2, build);
  await workers.run();
  expect([Object.values(counts), workers.processes.map(({ mesh }) => mesh.progress)]).toEqual([
    [25, 25, 25, 25],
    [0, 0],
  ]);
});

test("a cycle across workers comes to rest, and cleanup's emits reach the next worker", async () => {
  const [counts, totals] = [{}, []];
  const countDown = (_index, { values: [n] }, out) => void (n > 0 && out.emit([n - 1]));
  const summing = basicBolt({
    outputs: ["total"],
    create() {
      let total = 0;
      return { execute: () => void total++, cleanup: (out) => void out.emit([total]) };
    },
  });
  const build = () =>
    topology("t")
      .spout("s", listSpout(numbers(20), { tracked: false }))
      .bolt("ping", { from: "s" }, counting(counts, countDown, { outputs: ["n"] }), { parallelism: 3 })
      .connect({ from: "ping", to: "ping" })
      .bolt("sum", { from: "ping" }, summing, { parallelism: 3 })
      .bolt(
        "last",
        { from: "sum" },
        counting({}, (_index, { values }) => void totals.push(values[0])),
      );
  const losses = await new SimulatedWorkers(1, 3, build, { "topology.executor.receive.buffer.size": 1 }).run();
  expect([losses, totals.reduce((a, b) => a + b)]).toEqual([[], 190]);
});

test("a broken link that carried untracked tuples makes the run unclean", async () => {
  const counts = {};
  const build = ({ clock }) =>
    topology("t")
      .spout("s", listSpout(numbers(50), { tracked: false }))
      .bolt(
        "b",
        { from: "s" },
        counting(counts, () => sleep(clock, 5)),
      );
  const losses = await new SimulatedWorkers(1, 2, build).run(async ({ clock, connections }) => {
    while (!counts.b0) await clock.sleep(1);
    for (const connection of connections) connection.sever();
  });
  expect(losses).toEqual([expect.stringMatching(/^worker \d: untracked tuples may have been lost/)]);
});

test("a timeout names the worker that holds the tuple", async () => {
  const build = ({ clock }) =>
    topology("t")
      .spout("s", listSpout([[1]]))
      .bolt(
        "b",
        { from: "s" },
        counting({}, () => sleep(clock, 1500)),
      );
  const workers = new SimulatedWorkers(1, 2, build, { "topology.message.timeout.secs": 1 });
  await workers.run();
  expect(workers.logs.join()).toMatch(/1 tuple timed out .* worker 2, with b \(task 3\), has 1 without a verdict/);
});
