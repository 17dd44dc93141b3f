import { expect, test } from "vitest";
import { basicBolt, bolt, topology } from "../../../src/index.ts";
import { listSpout, numbers, simulate } from "../../support/simulation.ts";
import { SimulatedWorkers } from "../../transport/simulated-workers.ts";

const config = { "topology.message.timeout.secs": 1, "shamal.trace.per.sec": 0, "topology.acker.executors": 1 };
const relay = basicBolt({
  outputs: ["value"],
  create: () => ({ execute: (tuple, out) => void out.emit(tuple.values) }),
});

/** By the value's remainder: fails it, throws, forgets it, or acks it. */
const careless = (fates) =>
  bolt({
    create: ({ taskId }) => ({
      execute(tuple, out) {
        const value = tuple.get("value");
        const role = ["failed", "threw", "held"][value % 7];
        if (role) fates.set(String(value), { task: taskId, role });
        if (role === "threw") throw new Error(`no ${value}`);
        if (role === "failed") out.fail(tuple);
        if (!role) out.ack(tuple);
      },
    }),
  });

const chain = (fates, count) =>
  topology("t")
    .spout("numbers", listSpout(numbers(count)))
    .bolt("first", { from: "numbers" }, relay, { parallelism: 2 })
    .bolt("second", { from: "first" }, relay, { parallelism: 3 })
    .bolt("last", { from: "second" }, careless(fates), { parallelism: 3 });

const fatesIn = (failures) =>
  new Map(failures.map(({ messageId, blames: [{ task, role }] }) => [messageId, { task, role }]));

test("with no sampling, each failure names its task, its tuple and its error", async () => {
  const fates = new Map();
  const { engine } = await simulate(() => chain(fates, 70), { config });
  const { recent } = engine.insight.failures({ limit: 100 });
  expect([fates.size, fatesIn(recent), engine.insight.spans()]).toEqual([30, fates, []]);
  expect(engine.insight.failures({ limit: 1, messageId: "8" }).recent).toMatchObject([
    { isTimeout: false, blames: [{ tuple: "[8] from second:default", error: expect.stringContaining("no 8") }] },
  ]);
  const [forgotten] = engine.insight.failures({ limit: 1, messageId: "9" }).recent;
  expect(forgotten).toMatchObject({ isTimeout: true, blames: [{ tuple: "[9] from second:default" }] });
  expect(forgotten.ageMs).toBeGreaterThanOrEqual(1000);
  expect(engine.insight.figures().find(({ role }) => role === "spout")).toMatchObject({ failed: 30, timedOut: 10 });
});

test.each([1, 2, 3])("the same task is named from three workers away (seed %i)", async (seed) => {
  const fates = new Map();
  const workers = new SimulatedWorkers(seed, 4, () => chain(fates, 140), config);
  const failures = () => workers.processes.flatMap(({ engine }) => engine.insight.failures({ limit: 100 }).recent);
  await workers.run(async ({ clock }) => {
    while (failures().length < 60) await clock.sleep(10);
  });
  expect(fatesIn(failures())).toEqual(fates);
});

test("only the latest failures are kept, and all are counted", async () => {
  const { engine } = await simulate(() => chain(new Map(), 3500), { config });
  const { recent, counts } = engine.insight.failures({ limit: 5000 });
  const total = (role) => counts.reduce((sum, { blame, count }) => sum + (blame.role === role ? count : 0), 0);
  expect([recent.length, ...["failed", "threw", "held"].map(total)]).toEqual([1000, 500, 500, 500]);
});

test("a slow bolt holds one tuple, and has the next ones queued", async () => {
  const slow = (clock) => basicBolt({ create: () => ({ execute: () => clock.sleep(1500) }) });
  const build = (clock) =>
    topology("t")
      .spout("s", listSpout(numbers(3)))
      .bolt("slow", { from: "s" }, slow(clock));
  const { engine } = await simulate(build, { config });
  expect(engine.insight.failures({ limit: 9 }).recent.map(({ blames }) => blames[0].role)).toEqual([
    "held",
    "queued",
    "queued",
  ]);
});

test("a tuple with several anchors, or one of a joint emit, is blamed for each of their trees", async () => {
  const gather = (send) =>
    bolt({
      outputs: ["value"],
      create() {
        const held = [];
        return {
          execute(tuple, out) {
            if (held.push(tuple) < 3) return;
            send(out, held);
            for (const each of held) out.ack(each);
          },
        };
      },
    });
  for (const send of [
    (out, anchors) => out.emit([2], { anchors }),
    (out, anchors) => out.sendJointly([[3], [2]], anchors),
  ]) {
    const fates = new Map();
    const build = () =>
      topology("t")
        .spout("s", listSpout(numbers(3)))
        .bolt("gather", { from: "s" }, gather(send))
        .bolt("last", { from: "gather" }, careless(fates));
    const { engine } = await simulate(build, { config });
    expect([...fatesIn(engine.insight.failures({ limit: 9 }).recent).values()]).toEqual(Array(3).fill(fates.get("2")));
  }
});

test("when a worker dies, the task that its tuples were sent to is named", async () => {
  const forgetful = bolt({ create: () => ({ execute() {} }) });
  const build = () =>
    topology("t")
      .spout("s", listSpout(numbers(4)))
      .bolt("b", { from: "s" }, forgetful, { parallelism: 2 });
  const workers = new SimulatedWorkers(1, 3, build, { ...config, "topology.message.timeout.secs": 5 });
  const has = (role) =>
    workers.processes.find(({ engine }) => engine.insight.figures().some((task) => task.role === role));
  await workers.run(async ({ clock }) => {
    await clock.sleep(500);
    const victim = has("bolt");
    workers.kill(victim);
    await workers.start(victim.seat);
  });
  const [{ task, executed }] = has("bolt").engine.insight.figures();
  expect(has("spout").engine.insight.failures({ limit: 0 }).counts).toContainEqual(
    expect.objectContaining({ isTimeout: false, blame: { task, role: "lost" }, count: executed }),
  );
});
