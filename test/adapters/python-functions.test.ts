// The decorated functions under the real host. Their finer points are tested in adapters/python/tests.
import { shellBolt, shellSpout, topology } from "shamal";
import { describe, expect, test } from "vitest";
import { numbers, Rig, statsOf } from "../support/child-rig.ts";

describe.each([
  ["the batched dialect", true],
  ["plain multilang", false],
])("in %s", (_dialect, batching) => {
  const config = { "shamal.multilang.batching": batching, "shamal.strict": true };

  test("what fails behind a batch is replayed alone, and the run ends by itself", async () => {
    const rig = new Rig();
    const source = rig.storm("storm.spout(range(5000)).run()");
    const double = rig.storm(`
      @storm.batch_bolt
      def double(number): return {"size": [len(number)] * len(number), "twice": [2 * n for n in number]}
      double.run()`);
    const judge = rig.storm(`
      refused = set()
      @storm.bolt
      def judge(twice, size):
          if twice % 1000 == 0 and twice not in refused: refused.add(twice); raise ValueError(twice)
          return twice, size
      judge.run()`);
    const graph = topology("t")
      .spout("source", shellSpout({ ...source, outputs: ["number"] }))
      .bolt("double", { from: "source" }, shellBolt({ ...double, outputs: ["twice", "size"] }))
      .bolt("judge", { from: "double" }, shellBolt({ ...judge, outputs: ["twice", "size"] }))
      .bolt("sink", { from: "judge" }, rig.sink);
    const summary = await rig.run(graph, { config });
    expect([summary.clean, statsOf(summary, "source")]).toMatchObject([true, { acked: 5000, failed: 10 }]);
    expect(rig.received.map(([twice]) => twice / 2).sort((a, b) => a - b)).toEqual(numbers(5000).flat());
    expect(rig.received.some(([, size]) => size > 1)).toBe(true);
  });

  test("a misnamed parameter stops the run, and the error lists the fields", async () => {
    const rig = new Rig();
    const { error } = await rig.bolt(rig.storm("storm.bolt(lambda valeu: 0).run()"), numbers(1), { config });
    expect(error.message).toMatch(
      /stopped the run: .*"valeu".* of "source" has no such field. Its fields are: value\./,
    );
  });

  test("an unserializable emit fails a Bolt's input, and the child lives", async () => {
    const rig = new Rig();
    const child = rig.storm(`
      class B(storm.Bolt):
          def process(self, tup): storm.emit([tup.values[0] or b"".join], anchors=[tup]); storm.ack(tup)
      B().run()`);
    await rig.bolt(child, numbers(2), { config });
    expect([rig.verdicts.join(" "), rig.pids().length]).toEqual(["fail,0 ack,1", 1]);
  });

  test("a print before run is no mistake", async () => {
    const rig = new Rig();
    const child = rig.storm("print('loading', flush=True); storm.bolt(lambda: 0).run()");
    const { clean } = await rig.bolt(child, numbers(1), { config });
    expect([clean, rig.at("info"), rig.complaints]).toEqual([true, ["loading"], []]);
  });
});
