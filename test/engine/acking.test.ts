import { describe, expect, test } from "vitest";
import { basicBolt, bolt, spout, topology } from "../../src/index.ts";
import { listSpout, numbers, simulate, statsOf } from "../support/simulation.ts";

const doing = (execute, options = {}) => bolt({ outputs: ["value"], create: () => ({ execute }), ...options });
const failing = doing((tuple, out) => out.fail(tuple));
const silent = doing(() => {});

async function verdictsThrough(bolts, { rows = numbers(1), tracked = true, ...options } = {}) {
  const verdicts = [];
  const build = () =>
    bolts.reduce(
      (built, each, index) => built.bolt(`b${index + 1}`, { from: `b${index}` }, each),
      topology("t").spout("b0", listSpout(rows, { verdicts, tracked })),
    );
  return { verdicts, ...(await simulate(build, options)) };
}

describe("tracking is turned off by", () => {
  test("an emit with no id", async () => {
    expect((await verdictsThrough([failing], { tracked: false })).verdicts).toEqual([]);
  });

  test("an unanchored emit", async () => {
    const unanchored = doing((tuple, out) => {
      out.emit(tuple.values);
      out.ack(tuple);
    });
    expect((await verdictsThrough([unanchored, failing])).verdicts).toEqual([["ack", 0]]);
  });

  test("zero ackers", async () => {
    const { verdicts } = await verdictsThrough([failing], { config: { "topology.acker.executors": 0 } });
    expect(verdicts).toEqual([["ack", 0]]);
  });
});

test("an emit that nobody receives is acked", async () => {
  expect((await verdictsThrough([])).verdicts).toEqual([["ack", 0]]);
});

test("a bolt's own fail reaches the spout, and leaves the run clean", async () => {
  const forward = basicBolt({
    outputs: ["value"],
    create: () => ({ execute: (tuple, out) => void out.emit(tuple.values) }),
  });
  expect(await verdictsThrough([forward, failing])).toMatchObject({ verdicts: [["fail", 0]], clean: true });
});

test("a throw fails that tuple alone, and is shown with the user's frames only", async () => {
  const picky = basicBolt({
    create: () => ({
      execute(tuple) {
        if (tuple.get("value") === 1) throw new RangeError("not one");
      },
    }),
  });
  const { verdicts, log, clean, losses } = await verdictsThrough([picky], { rows: numbers(3) });
  expect(verdicts.map(([verdict]) => verdict)).toEqual(["ack", "fail", "ack"]);
  expect(log).toMatch(/failed \[1\] from b0:default: RangeError: not one\n.*acking\.test\.ts/);
  expect(log).not.toContain("src/engine");
  expect(clean).toBe(false);
  expect(losses).toEqual([expect.stringMatching(/^b0 \(task 2\): 1 tracked tuple failed by an error/)]);
});

test("errors on every tuple are logged up to a rate, and untracked ones count as lost", async () => {
  const broken = doing(() => Promise.reject(new Error("always")));
  const { logs, log, losses } = await verdictsThrough([broken], { rows: numbers(500), tracked: false });
  expect(logs.length).toBeLessThan(110);
  expect(log).toContain("left 400 further errors out");
  expect(losses).toEqual(["b1 (task 3): 500 untracked tuples lost to a crash or an error, or never settled"]);
});

test("a second verdict and a late anchor change nothing, and are each warned of once", async () => {
  const careless = doing((tuple, out) => {
    out.ack(tuple);
    out.ack(tuple);
    out.fail(tuple);
    out.emit(tuple.values, { anchors: tuple });
  });
  const { verdicts, logs } = await verdictsThrough([careless, failing], { rows: numbers(2) });
  expect(verdicts.map(([verdict]) => verdict)).toEqual(["ack", "ack"]);
  expect(logs.map(({ message }) => message)).toEqual([
    expect.stringContaining("a second verdict"),
    expect.stringContaining("emitted after its anchor"),
  ]);
});

describe("message timeouts", () => {
  test("fail a tree once the timeout has passed, and name the bolt that holds it", async () => {
    let failedMs = 0;
    const once = spout({
      outputs: ["value"],
      create: ({ now }) => ({
        next(out) {
          out.emit([1], { id: now() });
          out.finish();
        },
        fail(emittedMs) {
          failedMs = now() - emittedMs;
        },
      }),
    });
    const { log } = await simulate(() => topology("t").spout("s", once).bolt("hoarder", { from: "s" }, silent));
    expect(failedMs).toBeGreaterThanOrEqual(30_000);
    expect(failedMs).toBeLessThan(30_100);
    expect(log).toMatch(/1 tuple timed out after 30 s.*hoarder \(task 2\) has 1 without a verdict/);
  });

  test("can be turned off", async () => {
    const config = { "topology.enable.message.timeouts": false, "topology.message.timeout.secs": 1 };
    const { verdicts, losses } = await verdictsThrough([silent], { config });
    expect(verdicts).toEqual([]);
    expect(losses).toEqual([expect.stringContaining("1 tracked tuple had no verdict")]);
  });
});

test("max spout pending bounds each task's open trees", async () => {
  let [open, most] = [0, 0];
  const summary = await simulate(
    (clock) => {
      const late = doing((tuple, out) => {
        most = Math.max(most, ++open);
        clock.after(5, () => {
          open--;
          out.ack(tuple);
        });
      });
      return topology("t")
        .spout("s", listSpout(numbers(100)))
        .bolt("b", { from: "s" }, late);
    },
    { config: { "topology.max.spout.pending": 7 } },
  );
  expect(most).toBe(7);
  expect(statsOf(summary, "s").acked).toBe(100);
});

test("topology.debug logs emits and verdicts", async () => {
  const { log } = await verdictsThrough([failing], { config: { "topology.debug": true } });
  expect(log.split("\n")).toEqual([
    "emit [0] on default to tasks [3]",
    "fail [0] from b0:default",
    "fail of message 0",
  ]);
});
