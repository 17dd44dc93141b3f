import { describe, expect, test } from "vitest";
import { basicBolt, bolt, iterableSpout, spout, topology } from "../../src/index.ts";
import { listSpout, numbers, simulate, statsOf } from "../support/simulation.ts";

const sink = basicBolt({ create: () => ({ execute() {} }) });
const pair = (source, target = sink) => topology("t").spout("s", source).bolt("b", { from: "s" }, target);

test("components are called in Storm's order, and what cleanup emits is still processed", async () => {
  const calls = [];
  const note = (name) => () => void calls.push(name);
  const source = spout({
    outputs: ["value"],
    create: () => ({
      ...Object.fromEntries(["open", "activate", "ack", "deactivate", "close"].map((name) => [name, note(name)])),
      next(out) {
        calls.push("next");
        out.emit([1], { id: 1 });
        out.finish();
      },
    }),
  });
  const total = (clock) =>
    basicBolt({
      outputs: ["value"],
      create: () => ({
        prepare: () => clock.sleep(5000).then(note("prepare")),
        execute: note("execute"),
        cleanup: (out) => void out.emit([2]),
      }),
    });
  const last = basicBolt({ create: () => ({ execute: note("total"), cleanup: note("cleanup") }) });
  await simulate((clock) => pair(source, total(clock)).bolt("a", { from: "b" }, last));
  expect(calls.join(" ")).toBe("open prepare activate next execute ack deactivate close total cleanup");
});

test("a task knows its place and its config, and its signal is aborted at the end", async () => {
  const contexts = [];
  const spy = basicBolt({ create: (context) => contexts.push(context) && { execute() {} } });
  const options = { parallelism: 5, config: { own: 2, "topology.max.task.parallelism": 2 } };
  await simulate(() =>
    topology("t", { config: { own: 1, shared: 1 } })
      .spout("S", listSpout([]))
      .bolt("b", { from: "S" }, spy, options),
  );
  expect(contexts).toMatchObject([
    { componentId: "b", taskId: 3, taskIndex: 0, taskCount: 2, config: { own: 2, shared: 1, "topology.name": "t" } },
    { taskId: 4, taskIndex: 1, signal: { aborted: true } },
  ]);
});

describe("a run ends", () => {
  const trickle = (count) => (clock) => {
    let left = count;
    const next = (out) => clock.sleep(400).then(() => left-- > 0 && out.emit([left], { id: left }));
    return pair(spout({ outputs: ["value"], create: () => ({ next }) }));
  };

  test("after its duration", async () => {
    const { elapsedSecs, clean } = await simulate(trickle(1000), { durationSecs: 3 });
    expect(Math.floor(elapsedSecs)).toBe(3);
    expect(clean).toBe(true);
  });

  test("when it has been idle, and not before", async () => {
    const summary = await simulate(trickle(10), { exitWhenIdleSecs: 1 });
    expect(statsOf(summary, "s").acked).toBe(10);
    expect(Math.floor(summary.elapsedSecs)).toBe(5);
  });

  test("when a component stops it, with that error, and the others are closed", async () => {
    const cause = new Error("no licence");
    let closed = false;
    const source = spout({
      outputs: ["value"],
      create: () => ({
        next: (out) => void out.emit([1], { id: 1 }),
        close() {
          closed = true;
        },
      }),
    });
    const stopper = bolt({ create: ({ abort }) => ({ execute: () => abort(cause) }) });
    const { error, clean } = await simulate(() => pair(source, stopper), {
      config: { "topology.max.spout.pending": 1 },
    });
    expect(error.message).toContain("b (task 2) stopped the run: Error: no licence");
    expect([error.cause, clean, closed]).toEqual([cause, false, true]);
  });

  test("with an error if cleanup throws", async () => {
    const broken = basicBolt({
      create: () => ({ execute() {}, cleanup: () => Promise.reject(new Error("disk full")) }),
    });
    expect((await simulate(() => pair(listSpout([]), broken))).error.message).toContain(
      "failed while closing: Error: disk full",
    );
  });

  test("though a call never settles, and says what was left", async () => {
    const hung = basicBolt({ create: () => ({ execute: () => new Promise(() => {}) }) });
    const { losses } = await simulate(() => pair(listSpout(numbers(2), { tracked: false }), hung), {
      durationSecs: 100,
    });
    expect(losses).toEqual(["b (task 2): 2 tuples still unprocessed when the run ended"]);
  });

  test("only when a long async call is over, which it says that it waits for", async () => {
    const slow = (clock) => basicBolt({ create: () => ({ execute: () => clock.sleep(100_000) }) });
    const { clean, log } = await simulate((clock) => pair(listSpout(numbers(1), { tracked: false }), slow(clock)));
    expect([clean, log]).toEqual([true, expect.stringContaining("waits for an async call")]);
  });

  test("only when a long backlog is worked off", async () => {
    const expand = basicBolt({
      outputs: ["value"],
      create: () => ({ execute: (_, out) => void numbers(100).map((row) => out.emit(row)) }),
    });
    const slow = (clock) => basicBolt({ create: () => ({ execute: () => clock.sleep(100) }) });
    const summary = await simulate(
      (clock) => pair(listSpout(numbers(1), { tracked: false }), expand).bolt("slow", { from: "b" }, slow(clock)),
      { config: { "topology.message.timeout.secs": 1, "supervisor.worker.timeout.secs": 1 } },
    );
    expect(statsOf(summary, "slow").acked).toBe(100);
  });

  test("on request, though a spout replays for ever", async () => {
    const stubborn = spout({
      outputs: ["value"],
      create: () => ({
        activate: (out) => void out.emit([1], { id: 1 }),
        next() {},
        fail: (id, out) => void out.emit([1], { id }),
      }),
    });
    const refusing = (clock) =>
      basicBolt({ create: () => ({ execute: () => clock.sleep(50).then(() => Promise.reject("no")) }) });
    const { clean } = await simulate((clock) => pair(stubborn, refusing(clock)), { durationSecs: 1 });
    expect(clean).toBe(false);
  });
});

describe("a throw outside execute", () => {
  const failingPrepare = (times) => {
    let left = times;
    const prepare = () => (left-- > 0 ? Promise.reject(new Error("no database")) : undefined);
    return basicBolt({ create: () => ({ prepare, execute() {} }) });
  };

  test("restarts that task, with a growing pause", async () => {
    const summary = await simulate(() => pair(listSpout(numbers(3)), failingPrepare(2)));
    expect(summary.log).toMatch(/restarting in 50 ms[\s\S]*restarting in 100 ms/);
    expect(summary.clean).toBe(true);
    expect(statsOf(summary, "b")).toMatchObject({ restarts: 2, acked: 3 });
  });

  test("stops the run if the task never starts, before any spout has read input", async () => {
    const summary = await simulate(() => pair(listSpout(numbers(3)), failingPrepare(99)));
    expect(summary.error.message).toContain("b (task 2) could not start: Error: no database");
    expect(statsOf(summary, "s").emitted).toBe(0);
  });

  test("gives a restarted spout no verdict for its predecessor's ids", async () => {
    const acks = [];
    let instances = 0;
    const flaky = spout({
      outputs: ["value"],
      create() {
        const name = `instance ${++instances}`;
        return {
          next(out) {
            out.emit([1], { id: name });
            if (instances === 1) throw new Error("once");
            out.finish();
          },
          ack: (id) => void acks.push([name, id]),
        };
      },
    });
    const slow = (clock) => basicBolt({ create: () => ({ execute: () => clock.sleep(500) }) });
    await simulate((clock) => pair(flaky, slow(clock)));
    expect(acks).toEqual([["instance 2", "instance 2"]]);
  });
});

describe("an iterable spout", () => {
  test("replays a failed item with backoff, and finishes when all are acked", async () => {
    const attempts = [];
    const picky = basicBolt({
      create: ({ now }) => ({
        execute(tuple) {
          if (tuple.get("n") === 1 && attempts.push(now()) <= 3) throw new Error("not yet");
        },
      }),
    });
    const summary = await simulate(() => pair(iterableSpout({ outputs: ["n"], source: () => numbers(5) }), picky));
    expect(attempts.slice(1).map((ms, index) => Math.floor((ms - attempts[index]) / 100))).toEqual([1, 2, 4]);
    expect(statsOf(summary, "s")).toMatchObject({ acked: 5, failed: 3 });
    expect(summary.clean).toBe(true);
  });

  test("replays while its source waits for data", async () => {
    async function* source() {
      yield { n: 1 };
      await new Promise(() => {});
    }
    let calls = 0;
    const once = bolt({
      create: () => ({ execute: (tuple, out) => (calls++ === 0 ? out.fail(tuple) : out.ack(tuple)) }),
    });
    const summary = await simulate(() => pair(iterableSpout({ outputs: ["n"], source }), once), { durationSecs: 1 });
    expect(statsOf(summary, "s")).toMatchObject({ acked: 1, failed: 1 });
  });

  test("a drain waits for the item that its source is fetching", async () => {
    let taken = 0;
    async function* source(clock) {
      for (;;) {
        const item = [taken++];
        await clock.sleep(700);
        yield item;
      }
    }
    const summary = await simulate((clock) => pair(iterableSpout({ outputs: ["n"], source: () => source(clock) })), {
      durationSecs: 1,
    });
    expect([taken, statsOf(summary, "s").acked, summary.clean]).toEqual([2, 2, true]);
  });

  test("pulls a ReadableStream only as fast as it is processed, and cancels it at a stop", async () => {
    let [pulled, cancelled] = [0, false];
    const source = () =>
      new ReadableStream({
        pull: (controller) => controller.enqueue([pulled++]),
        cancel() {
          cancelled = true;
        },
      });
    const slow = (clock) => basicBolt({ create: () => ({ execute: () => clock.sleep(100) }) });
    const { clean } = await simulate((clock) => pair(iterableSpout({ outputs: ["n"], source }), slow(clock)), {
      durationSecs: 2,
    });
    expect(pulled).toBeLessThan(35);
    expect([cancelled, clean]).toEqual([true, true]);
  });

  test("stops the run when its source throws", async () => {
    async function* source() {
      yield [1];
      throw new Error("connection reset");
    }
    const { error } = await simulate(() => pair(iterableSpout({ outputs: ["n"], source })));
    expect(error.message).toContain("s (task 3) stopped the run: Error: connection reset");
  });
});
