import { basicBolt, bolt, topology } from "shamal";
import { drpcResult, drpcSpout, linearDrpc, requestBolt } from "shamal/drpc";
import { testTopology } from "shamal/testing";
import { expect, onTestFinished, test } from "vitest";
import { loadFiles } from "../support/load-files.ts";
import { example } from "./support.ts";

async function started(source, options) {
  const running = await testTopology(source, options);
  onTestFinished(async () => void (await running.stop()));
  return running;
}

/** Emits 1 to `args`. */
const upTo = basicBolt({
  outputs: ["id", "n"],
  create: () => ({
    execute({ values: [request, args] }, out) {
      for (let n = 1; n <= Number(args); n++) out.emit([request, n]);
    },
  }),
});

const sum = requestBolt({
  outputs: ["id", "n"],
  create(request) {
    let total = 0;
    return {
      async execute(tuple) {
        total += await tuple.get("n");
      },
      finish: (out) => void out.emit([request, total]),
    };
  },
});

const triangle = (grouping) =>
  linearDrpc("triangle")
    .bolt("numbers", upTo, { parallelism: 2 })
    .bolt("part", sum, { parallelism: 3, grouping })
    .bolt("whole", sum, { parallelism: 2 })
    .reply();

test("the reach example counts each follower once", async () => {
  const reach = await started(example("reach/topology.ts"));
  const links = ["example.com/tides", "example.com/storms", "example.com/nothing"];
  expect(await Promise.all(links.map((link) => reach.drpc("reach", link)))).toEqual(["8", "7", "0"]);
});

test.each([["shuffle"], ["global"], [{ fields: ["n"] }], [undefined]])(
  "overlapping requests are each complete, grouped by %j",
  async (grouping) => {
    const running = await started(triangle(grouping));
    const sizes = Array.from({ length: 300 }, (_, index) => (index * 7) % 90);
    const results = await Promise.all(sizes.map((size) => running.drpc("triangle", String(size))));
    expect(results).toEqual(sizes.map((size) => String((size * (size + 1)) / 2)));
  },
);

test("where tuples fail, a request fails or is right, and is never short", async () => {
  const running = await started(triangle("shuffle"), { failures: { part: 0.03, whole: 0.03 } });
  const calls = Array.from({ length: 100 }, () => running.drpc("triangle", "10").catch(({ type }) => type));
  expect(new Set(await Promise.all(calls))).toEqual(new Set(["55", "FAILED_REQUEST"]));
});

test("gather gives the next stage all the rows, and what is not text is answered as JSON", async () => {
  const running = await started(linearDrpc("list").bolt("numbers", upTo).gather("all").reply());
  expect([await running.drpc("list", "3"), await running.drpc("list", "0")]).toEqual(["[[1],[2],[3]]", "[]"]);
});

test("a request with no result, or with an unanchored tuple, fails at once", async () => {
  const plain = await started(linearDrpc("f").bolt("numbers", upTo).reply());
  expect(await plain.drpc("f", "2")).toBe("1");
  await expect(plain.drpc("f", "0")).rejects.toThrow("its last bolt emitted no result");
  const careless = bolt({
    outputs: ["id", "n"],
    create: () => ({
      execute(tuple, out) {
        out.emit([tuple.values[0], 1]);
        out.ack(tuple);
      },
    }),
  });
  const loose = await started(linearDrpc("f").bolt("careless", careless).bolt("sum", sum).reply());
  await expect(loose.drpc("f")).rejects.toThrow('"careless", or a bolt before it, emitted without an anchor');
});

test("what cannot work is refused as it starts", async () => {
  const config = { "topology.acker.executors": 0 };
  await expect(testTopology(triangle(), { config })).rejects.toThrow("acks tell it when a request is complete");
  const calls = topology("t").spout("calls", drpcSpout({ function: "f" }));
  await expect(testTopology(calls.bolt("sum", { from: "calls" }, sum))).rejects.toThrow(
    "only as a stage of linearDrpc",
  );
});

test("a stage's mistakes are reported at its line", async () => {
  const { problems } = await loadFiles({
    "t.ts": `import { shellBolt } from "shamal";
import { linearDrpc } from "shamal/drpc";
export default linearDrpc("f")
  .bolt("a", shellBolt({ command: ["cat"], outputs: ["request"] }), { grouping: { fields: ["arg"] } })
  .bolt("b", shellBolt({ command: ["cat"], outputs: ["request", "x", "y"] }))
  .reply();`,
  });
  expect(problems).toEqual([
    expect.stringMatching(/^t.ts:4:.*Did you mean "args"/),
    expect.stringMatching(/^t.ts:5:.*\[request, x, y\]. The last stage emits two/),
  ]);
});

test("a test's clock times a request out, and the result bolt finds return-info by name", async () => {
  const swap = basicBolt({
    outputs: ["return-info", "answer"],
    create: () => ({ execute: ({ values: [args, info] }, out) => void (args && out.emit([info, { n: 2n ** 70n }])) }),
  });
  const running = await started(
    topology("t")
      .spout("calls", drpcSpout({ function: "f" }))
      .bolt("swap", { from: "calls" }, swap)
      .bolt("answer", { from: "swap" }, drpcResult()),
  );
  expect(await running.drpc("f", "x")).toBe('{"n":1180591620717411303424}');
  const unanswered = running.drpc("f").catch(({ type }) => type);
  await running.until(() => running.acked("calls").length === 2);
  await running.advance(600_000);
  expect(await unanswered).toBe("SERVER_TIMEOUT");
});
