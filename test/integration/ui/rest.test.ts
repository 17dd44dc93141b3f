import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { devCluster } from "../../support/dev-cluster.ts";
import { PROJECT, shellWithoutJava } from "../streamparse/project.ts";
import { streamparseVenvDir } from "../support/tools.ts";

/** The project "sums", submitted by sparse to a cluster that has a UI. */
async function submitted() {
  const files = { ...PROJECT, "project.clj": "", "virtualenvs/sums.txt": "" };
  const cluster = await devCluster(files);
  const { cwd, config } = cluster;
  const project = JSON.parse(PROJECT["config.json"]);
  Object.assign(project.envs.prod, {
    ...{ nimbus: `127.0.0.1:${config["nimbus.thrift.port"]}`, "ui.port": config["ui.port"] },
    ...{ use_ssh_for_nimbus: false, use_virtualenv: true, install_virtualenv: false },
    ...{ virtualenv_root: join(streamparseVenvDir, ".."), virtualenv_name: "streamparse" },
  });
  writeFileSync(join(cwd, "config.json"), JSON.stringify(project));
  const ui = cluster.start("ui");
  const shell = shellWithoutJava();
  expect(await shell.shamal("stand-ins bin", cwd).ended).toMatchObject({ status: 0 });
  const sparse = async (args: string) => {
    const { status, stdout, stderr } = await shell.run(["sh", "-c", `PATH="$PWD/bin:$PATH" sparse ${args}`], cwd).ended;
    expect([status, stdout], stderr).toEqual([0, expect.not.stringMatching(/MISSING|ERROR/)]);
    return stdout;
  };
  const call = async (path: string, method = "GET") =>
    (await fetch(`http://127.0.0.1:${config["ui.port"]}/api/v1/${path}`, { method })).json();
  await sparse("submit -o topology.workers=2");
  await expect.poll(() => ui.output.stderr).toContain("the UI is at");
  await expect.poll(async () => (await call("topology/sums")).spouts).toMatchObject([{ acked: 100 }]);
  return { cluster, sparse, call };
}

test("[ci] sparse stats reads a cluster's UI", async () => {
  const { sparse } = await submitted();
  expect(await sparse("stats")).toMatch(/sums .* ACTIVE/);
  expect(await sparse("stats -n sums")).toMatch(/\| numbers +\| +100 \| +100 \| +[\d.]+ \| +100 \| +0 \|/);
});

test("sparse reads components, slots and uptimes, and the other routes tell of the cluster and steer it", async () => {
  const { cluster, sparse, call } = await submitted();
  expect(await sparse("stats -n sums -c numbers")).toMatch(/Executors.*127\.0\.0\.1/s);
  expect(await sparse("stats -n sums -c router")).toMatch(/\| odd +\| +50 \| +50 \|/);
  expect(await sparse("slot_usage")).toMatch(/127\.0\.0\.1 +\| 2 \(5\)/);
  expect(await sparse("worker_uptime")).toMatch(/127\.0\.0\.1 +\| \[\d-\d\] +\| +(\d+m )?\d+s \| http:/);

  expect(await call("cluster/summary")).toMatchObject({ supervisors: 1, slotsUsed: 2, slotsFree: 0, tasksTotal: 5 });
  expect((await call("nimbus/summary")).nimbuses).toMatchObject([{ status: "Leader" }]);
  expect((await call("topology-workers/sums")).hostPortList).toHaveLength(2);
  await cluster.run("set_log_level sums -l router=DEBUG:600");
  expect((await call("topology/sums/logconfig")).namedLoggerLevels).toMatchObject({
    router: { target_level: "DEBUG" },
  });

  const logviewer = cluster.start("logviewer");
  await expect.poll(() => logviewer.output.stderr).toContain("the logviewer serves");
  const [{ workerLogLink }] = (await call("topology/sums/component/odds")).executorStats;
  expect(await (await fetch(workerLogLink)).text()).toContain("sum 2500");

  const statuses = async () => (await call("topology/summary")).topologies.map(({ status }) => status);
  for (const [action, after] of Object.entries({
    deactivate: ["INACTIVE"],
    activate: ["ACTIVE"],
    "rebalance/0": ["ACTIVE"],
    "kill/0": [],
  })) {
    expect(await call(`topology/sums/${action}`, "POST")).toMatchObject({ status: "success" });
    await expect.poll(statuses, { timeout: 60_000 }).toEqual(after);
  }
});
