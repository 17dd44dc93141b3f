import { expect, test } from "vitest";
import { countOf, Histogram, meanOf, quantileOf } from "../../../src/engine/insight/histogram.ts";
import { MAX_SPANS_PER_TRACE } from "../../../src/engine/insight/tracer.ts";
import { basicBolt, bolt, spout, topology } from "../../../src/index.ts";
import { otlpSpan } from "../../../src/telemetry/otlp-span.ts";
import { traceBrief } from "../../../src/ui/viewer/traces.ts";
import { listSpout, numbers, simulate } from "../../support/simulation.ts";
import { SimulatedWorkers } from "../../transport/simulated-workers.ts";

const fanOut = (times) =>
  basicBolt({
    outputs: ["value"],
    create: () => ({
      execute(tuple, out) {
        for (let index = 0; index < times; index++) out.emit([`${tuple.get("value")}.${index}`]);
      },
    }),
  });
const sink = (execute = () => {}, more = {}) => basicBolt({ ...more, create: () => ({ execute }) });

test("over three workers, each sampled tree is whole, and each step is under the tuple that caused it", async () => {
  const build = ({ clock }) =>
    topology("t")
      .spout("s", listSpout(numbers(40)))
      .bolt("a", { from: "s" }, fanOut(2), { parallelism: 2 })
      .bolt("b", { from: "a" }, fanOut(3), { parallelism: 3 })
      .bolt(
        "c",
        { from: "b" },
        sink(() => new Promise((resolve) => clock.after(7, resolve))),
        { parallelism: 3 },
      );
  const workers = new SimulatedWorkers(1, 3, build, { "shamal.trace.per.sec": 10 });
  await workers.run();
  const spans = (trace) => workers.processes.flatMap(({ engine }) => engine.insight.spans(trace));
  expect(spans().length).toBeGreaterThanOrEqual(10);
  expect(spans().length).toBeLessThan(40);
  for (const root of spans()) {
    const own = new Map(spans(root.trace).flatMap((span) => (span.hasLeft ? [] : [[span.id, span]])));
    expect(own.size).toBe(1 + 1 + 2 + 6);
    for (const { parent, values, emittedMs, takenMs, settledMs, verdict } of [...own.values()].filter(
      (span) => span.parent,
    )) {
      const [value, cause] = [values, own.get(parent).values].map((text) => String(JSON.parse(text)[0]));
      expect([value.replace(/\.\d$/, ""), verdict]).toEqual([cause, "acked"]);
      expect([root.emittedMs, emittedMs, takenMs, settledMs, root.settledMs]).toSatisfy((times) =>
        times.every((time, index) => time >= (times[index - 1] ?? 0)),
      );
      if (value.split(".").length === 3) expect(settledMs - takenMs).toBeCloseTo(7);
    }
  }
});

test("a tree that is too large is cut, and says so", async () => {
  const build = () =>
    topology("t")
      .spout("s", listSpout(numbers(1)))
      .bolt("a", { from: "s" }, fanOut(2000))
      .bolt("b", { from: "a" }, sink());
  const { engine, clean } = await simulate(build);
  const spans = engine.insight.spans(engine.insight.spans()[0].trace);
  expect([clean, spans.length, spans[1].isCut]).toEqual([true, MAX_SPANS_PER_TRACE, true]);
});

test("a tree that timed out is listed and exported as such", async () => {
  const once = spout({
    outputs: ["value"],
    create: () => ({ open: (out) => void out.emit([1], { id: 1 }), next() {} }),
  });
  const build = () =>
    topology("t", { config: { "topology.message.timeout.secs": 1 } })
      .spout("s", once)
      .bolt("forgets", { from: "s" }, bolt({ create: () => ({ execute() {} }) }));
  const [root] = (await simulate(build, { durationSecs: 3 })).engine.insight.spans();
  const { status, attributes } = otlpSpan(root, { component: "s", cutOff: {} });
  const { outcome } = traceBrief(root, { componentOf: () => "s" });
  expect([status.message, attributes["shamal.verdict"], outcome]).toEqual(Array(3).fill("timed out"));
});

test("a tap takes its sample and lets go; it shows the input of a bolt that emits nothing", async () => {
  let count = 0;
  const endless = (clock) =>
    spout({
      outputs: ["value"],
      create: () => ({ next: (out) => clock.sleep(1).then(() => void out.emit([count++])) }),
    });
  const build = (clock) =>
    topology("t").spout("s", endless(clock)).bolt("a", { from: "s" }, fanOut(1)).bolt("b", { from: "a" }, sink());
  const taps = [];
  const during = ({ insight }) => {
    const tap = (component, stream) => insight.tap({ component, stream, limit: 2, waitMs: 50 });
    taps.push(tap("s"), tap("b"), tap("a", "other"));
  };
  const { engine } = await simulate(build, { during, durationSecs: 0.1 });
  const shown = (await Promise.all(taps)).map((tuples) =>
    tuples.map(({ component, values }) => `${component} ${values}`),
  );
  expect(shown).toEqual([["s 0", "s 1"], ['a "0.0"', 'a "1.0"'], []]);
  expect(engine.insight.tasks.map(({ observer }) => observer)).toEqual([undefined, undefined, undefined]);
});

test("a bolt's time is measured whether it blocks or awaits, and its inputs are counted apart", async () => {
  const build = (clock) =>
    topology("t")
      .spout("s", listSpout(numbers(100)))
      .spout("u", listSpout(numbers(20)))
      .bolt(
        "blocks",
        [{ from: "s" }, { from: "u" }],
        sink(() => clock.block(2)),
      )
      .bolt(
        "awaits",
        { from: "s" },
        sink(() => clock.sleep(40), { concurrency: 4 }),
      );
  const figures = (await simulate(build)).engine.insight.figures();
  const [blocks, awaits, source] = ["blocks", "awaits", "s"].map((id) =>
    figures.find(({ component }) => component === id),
  );
  expect(blocks.inputs.map(({ component, executed }) => [component, executed])).toEqual([
    ["s", 100],
    ["u", 20],
  ]);
  expect([blocks.executeLatency, awaits.executeLatency, source.latency].map(countOf)).toEqual([120, 100, 100]);
  expect([meanOf(blocks.executeLatency), blocks.busyMs, blocks.threadMs]).toEqual(
    [2, 240, 240].map((ms) => expect.closeTo(ms)),
  );
  expect([meanOf(awaits.executeLatency) / 40, awaits.busyMs / 1000]).toEqual([
    expect.closeTo(1, 1),
    expect.closeTo(1, 1),
  ]);
  expect(awaits.behindMs).toBeGreaterThan(700);
  expect(source.blockedMs).toBeGreaterThan(500);
});

test("a call that has not ended counts as work already", async () => {
  const build = (clock) =>
    topology("t")
      .spout("s", listSpout(numbers(1)))
      .bolt(
        "b",
        { from: "s" },
        sink(() => clock.sleep(5000)),
      );
  const seen = [];
  await simulate(build, {
    during: ({ insight }, clock) => clock.after(2000, () => seen.push(insight.figures()[1].busyMs)),
  });
  expect(seen[0] / 2000).toBeCloseTo(1, 1);
});

test("a histogram's bounds are inclusive, in whatever order values come", () => {
  const histogram = new Histogram([1, 10]);
  for (const value of [11, 1, 10, 0, 1.5, 1e9]) histogram.observe(value);
  expect(histogram.read().counts).toEqual([2, 2, 2]);
  const latencies = new Histogram();
  latencies.observe(7, 100);
  expect([quantileOf(latencies.read(), 0.5), quantileOf(new Histogram().read(), 0.5)]).toEqual([7.5, undefined]);
});
