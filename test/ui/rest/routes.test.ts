import { expect, test } from "vitest";
import { gaugesOf } from "../../../src/connectors/kafka/reading/lag-gauges.ts";
import { prettySecs } from "../../../src/ui/rest/format.ts";
import { lagPage } from "../../../src/ui/rest/lag.ts";
import { shamal, startShamal } from "../../cli/shamal.ts";

const TOPOLOGY = `
import { bolt, spout, topology } from "shamal";

let sent = 0;
const numbers = spout({
  outputs: ["n"],
  create: () => ({ next: (out) => void (sent < 10 && out.emit([sent], { id: sent++ })) }),
});
const judge = bolt({
  create: ({ log }) => ({
    execute(tuple, out) {
      if (tuple.values[0] !== 7) return out.ack(tuple);
      log.error("seven \\x1b[2J<b>");
      out.fail(tuple);
    },
  }),
});
export default topology("rest", { config: { "db.password": "hunter2", "ui.port": 0 } })
  .spout("numbers", numbers)
  .bolt("the/judge", { from: "numbers" }, judge, { parallelism: 2 });
`;

const decimal = expect.stringMatching(/^\d+\.\d{3}$/);

test("Storm's routes give a run's exact totals, and steer it", async () => {
  const { output, ended } = startShamal("run rest.ts --ui", { "rest.ts": TOPOLOGY });
  await expect.poll(() => output.stderr).toContain("the UI is at");
  const url = /the UI is at (\S+)/.exec(output.stderr)[1];
  const call = async (path, method = "GET") => (await fetch(`${url}/api/v1/${path}`, { method })).json();
  const verdicts = { acked: 9, failed: 1 };
  await expect.poll(async () => (await call("topology/rest")).spouts).toMatchObject([verdicts]);

  const { id } = (await call("topology/summary")).topologies[0];
  const page = await call(`topology/${id}?window=600&sys=1`);
  expect(page).toMatchObject({
    ...{ name: "rest", status: "ACTIVE", tasksTotal: 3, window: "600", windowHint: "10m 0s", msgTimeout: 30 },
    spouts: [{ spoutId: "numbers", emitted: 10, transferred: 10, completeLatency: decimal, lastError: "" }],
    bolts: [{ boltId: "the/judge", executors: 2, executed: 10, capacity: decimal, errorTime: expect.any(Number) }],
    workers: [{ componentNumTasks: { numbers: 1, "the/judge": 2 }, executorsTotal: 3 }],
  });
  expect(page.topologyStats.at(-1)).toMatchObject({ window: ":all-time", emitted: 10, ...verdicts });
  expect(await call(`topology/${id}/component/${page.bolts[0].encodedBoltId}`)).toMatchObject({
    componentType: "bolt",
    inputStats: [{ component: "numbers", stream: "default", executed: 10, ...verdicts }],
    executorStats: [{ id: "[3-3]" }, { id: "[4-4]" }],
    componentErrors: [{ error: expect.stringContaining("seven") }],
  });
  expect((await call(`topology/${id}/metrics`)).bolts[0].acked).toEqual([
    { component_id: "numbers", stream_id: "default", value: 9 },
  ]);
  expect([page.configuration, await call("cluster/configuration")]).toMatchObject(
    Array(2).fill({ "db.password": "***" }),
  );
  expect([await call(`topology/${id}/lag`), await call(`topology/${id}/logconfig`)]).toEqual([
    {},
    { namedLoggerLevels: {} },
  ]);
  expect(await (await fetch(`${url}/metrics`)).text()).toContain('component="numbers"');

  expect((await call("topology/other")).error).toBe("500 Internal Server Error");
  expect((await call(`topology/${id}?window=soon`)).errorMessage).toContain('"window" in the query is "soon"');
  expect((await call(`topology/${id}/kill/-1`, "POST")).errorMessage).toContain('"wait" in the path is -1');

  const logs = await shamal(`logs rest --ui ${url} --component the/judge --level error`);
  expect(logs).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^\S+ ERROR \[the\/judge:\d\] seven \\u001b\[2J<b>\n$/),
  });

  const done = { topologyOperation: "deactivate", topologyId: id, status: "success" };
  expect(await call(`topology/${id}/deactivate`, "POST")).toEqual(done);
  expect((await call(`topology/${id}`)).status).toBe("INACTIVE");
  expect((await call(`topology/${id}/kill/0`, "POST")).status).toBe("success");
  await ended;
});

test("lag is given by topic and partition, from the task that has the partition now", () => {
  const task = (...lags) => ({
    ...{ role: "spout", component: "in" },
    metrics: lags.flatMap(gaugesOf).map(([name, value]) => ({ kind: "gauge", name, value })),
  });
  const at = (partition, end, lag) => ({ topic: "a.b", partition, end, lag });
  const partitions = {
    0: { consumerCommittedOffset: 95, logHeadOffset: 100, lag: 5 },
    1: { consumerCommittedOffset: 7, logHeadOffset: 7, lag: 0 },
  };
  expect(lagPage([task(at(0, 100, 5)), task(at(0, 50, 20), at(1, 7, 0)), { ...task(), component: "other" }])).toEqual({
    in: { spoutId: "in", spoutType: "KAFKA", spoutLagResult: { "a.b": partitions } },
  });
});

test("times are spelt as Storm spells them", () => {
  expect([0, 59.9, 600, 86_400, 90_061].map(prettySecs)).toEqual(["0s", "59s", "10m 0s", "1d 0h 0m 0s", "1d 1h 1m 1s"]);
});
