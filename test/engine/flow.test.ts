import { describe, expect, test } from "vitest";
import { basicBolt, bolt, spout, topology } from "../../src/index.ts";
import { listSpout, numbers, simulate, statsOf } from "../support/simulation.ts";

const basic = (execute, options = {}) => basicBolt({ outputs: ["value"], create: () => ({ execute }), ...options });
const forward = basic((tuple, out) => void out.emit(tuple.values));
const endless = (tracked, value = 0) =>
  spout({ outputs: ["value"], create: () => ({ next: (out) => void out.emit([value], tracked ? { id: 1 } : {}) }) });

describe("back pressure", () => {
  test.each([true, false])("holds a spout to a slow bolt's pace, two hops away (ids: %s)", async (tracked) => {
    let mostQueued = 0;
    let stats = () => ({});
    const slow = (clock) =>
      basic(() => {
        const now = stats();
        mostQueued = Math.max(mostQueued, statsOf(now, "s").emitted - statsOf(now, "slow").executed);
        return clock.sleep(200);
      });
    const summary = await simulate(
      (clock) =>
        topology("t")
          .spout("s", endless(tracked))
          .bolt("fast", { from: "s" }, forward)
          .bolt("slow", { from: "fast" }, slow(clock)),
      {
        durationSecs: 60,
        during(engine) {
          stats = () => engine.stats();
        },
      },
    );
    expect(mostQueued).toBeLessThan(30);
    expect(summary.clean).toBe(true);
    expect(statsOf(summary, "slow").acked).toBe(statsOf(summary, "s").emitted);
    expect(statsOf(summary, "slow").acked).toBeGreaterThan(290);
  });

  test("counts bytes as well as tuples", async () => {
    const stuck = (clock) => basic(() => clock.sleep(1000));
    const summary = await simulate(
      (clock) =>
        topology("t")
          .spout("s", endless(false, "x".repeat(1000)))
          .bolt("b", { from: "s" }, stuck(clock)),
      { durationSecs: 0.5, config: { "shamal.queue.max.bytes": 1000 } },
    );
    expect(statsOf(summary, "s").emitted).toBe(2);
  });

  test("can be awaited inside a long run of emits", async () => {
    let [ahead, mostAhead] = [0, 0];
    const expand = basic(async (_tuple, out) => {
      for (let n = 0; n < 200; n++) {
        out.emit([n]);
        mostAhead = Math.max(mostAhead, ++ahead);
        await out.ready();
      }
    });
    const slow = (clock) => basic(() => clock.sleep(100).then(() => ahead--));
    await simulate((clock) =>
      topology("t")
        .spout("s", listSpout(numbers(1)))
        .bolt("expand", { from: "s" }, expand)
        .bolt("b", { from: "expand" }, slow(clock)),
    );
    expect(ahead).toBe(0);
    expect(mostAhead).toBeLessThan(10);
  });
});

describe("async bolts", () => {
  async function orderWith(options) {
    const seen = [];
    let [calls, mostCalls] = [0, 0];
    const uneven = (clock) =>
      basic((tuple, out) => {
        const n = tuple.get("value");
        if (n % 5 === 4) return void out.emit([n]);
        mostCalls = Math.max(mostCalls, ++calls);
        return clock.sleep(40 - 10 * (n % 5)).then(() => {
          calls--;
          out.emit([n]);
        });
      }, options);
    const record = basic((tuple) => void seen.push(tuple.get("value")));
    const summary = await simulate((clock) =>
      topology("t")
        .spout("s", listSpout(numbers(40)))
        .bolt("a", { from: "s" }, uneven(clock))
        .bolt("b", { from: "a" }, record),
    );
    expect(statsOf(summary, "s").acked).toBe(40);
    return { seen, mostCalls };
  }

  test.each([1, 4])("keep order at concurrency %i", async (concurrency) => {
    expect(await orderWith({ concurrency })).toEqual({ seen: numbers(40).flat(), mostCalls: concurrency });
  });

  test("may give order up", async () => {
    const { seen, mostCalls } = await orderWith({ concurrency: 4, ordered: false });
    expect(mostCalls).toBe(4);
    expect(seen).not.toEqual(numbers(40).flat());
    expect(seen.toSorted((a, b) => a - b)).toEqual(numbers(40).flat());
  });
});

describe("cycles", () => {
  const looping = (execute, options) =>
    simulate(
      () =>
        topology("t")
          .spout("s", listSpout(numbers(50)))
          .bolt("a", { from: "s" }, basic(execute))
          .bolt("b", { from: "a" }, forward)
          .connect({ from: "b", to: "a" }),
      options,
    );

  test("do not deadlock on the smallest queues", async () => {
    const countDown = (tuple, out) => void (tuple.get("value") > 0 && out.emit([tuple.get("value") - 1]));
    const summary = await looping(countDown, { config: { "topology.executor.receive.buffer.size": 1 } });
    expect(statsOf(summary, "s").acked).toBe(50);
    expect(statsOf(summary, "a").executed).toBe((50 * 51) / 2);
  });

  test("that explode fail their tuples by name, and a stop still ends them", async () => {
    const double = (tuple, out) => void [0, 1].map(() => out.emit(tuple.values));
    const config = { "shamal.cycle.max.queued": 100, "topology.message.timeout.secs": 0.01 };
    const slowly = (_engine, clock) => {
      const now = clock.now.bind(clock);
      clock.now = () => {
        clock.block(0.05);
        return now();
      };
    };
    const { log, clean } = await looping(double, { config, durationSecs: 0.01, during: slowly });
    expect(log).toMatch(/cycle overflow.*shamal\.cycle\.max\.queued/);
    expect(clean).toBe(false);
  });
});

describe("ticks", () => {
  const config = { "topology.tick.tuple.freq.secs": 2 };
  const quiet = spout({ outputs: ["value"], create: () => ({ next() {} }) });

  test("go to execute on each task of the bolt that asks, as in Storm", async () => {
    const ticks = [];
    const record = basic(
      (tuple) => void ticks.push([tuple.isTick, tuple.component, tuple.stream, tuple.task, tuple.values]),
    );
    await simulate(
      () =>
        topology("t")
          .spout("s", quiet)
          .bolt("a", { from: "s" }, record, { config, parallelism: 2 })
          .bolt("b", { from: "s" }, record),
      { durationSecs: 5 },
    );
    expect(ticks).toEqual(new Array(4).fill([true, "__system", "__tick", -1, [2]]));
  });

  test.each([true, false])("keep running in a drain, until a batching bolt lets go (ids: %s)", async (tracked) => {
    const batching = bolt({
      config,
      create() {
        const held = [];
        return {
          execute: (tuple) => void held.push(tuple),
          tick: (out) => void held.splice(0).map((tuple) => out.ack(tuple)),
        };
      },
    });
    const summary = await simulate(
      () =>
        topology("t")
          .spout("s", listSpout(numbers(10), { tracked }))
          .bolt("b", { from: "s" }, batching),
      { durationSecs: 0.1 },
    );
    expect(statsOf(summary, "b").acked).toBe(10);
    expect(summary.clean).toBe(true);
  });
});
