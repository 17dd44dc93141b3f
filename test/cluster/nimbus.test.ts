import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { daemonConfig } from "../../src/cluster/daemon-config.ts";
import { startNimbus } from "../../src/cluster/nimbus/nimbus.ts";
import { nimbusConfig } from "../../src/cluster/nimbus/nimbus-config.ts";
import { Outages } from "../../src/cluster/nimbus/outages.ts";
import { ClusterState } from "../../src/cluster/state/cluster-state.ts";
import { EmbeddedZooKeeper } from "../../src/cluster/store/embedded.ts";
import { Nimbus } from "../../src/storm/nimbus/client.ts";
import { fetchCode } from "../../src/storm/nimbus/fetch-code.ts";
import { Link } from "../../src/storm/nimbus/link.ts";
import { encodeSpec } from "../../src/topology/spec-text.ts";
import { specOf } from "../placement/fixtures.ts";
import { freePort } from "../support/free-port.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const SECRET = "planted-0123456789abcdef";

/** Its supervisors are only records, so no worker runs. */
function clusterOf(timeoutMs = 200) {
  const zooKeeper = new EmbeddedZooKeeper();
  const state = new ClusterState(zooKeeper.connect());
  const nimbus = async () => {
    const [folder, store, log] = [scratchFolder(), zooKeeper.connect(), []];
    const address = { host: "127.0.0.1", port: await freePort() };
    const config = {
      "storm.local.dir": folder,
      "nimbus.thrift.port": address.port,
      "storm.zookeeper.session.timeout": timeoutMs,
      "storm.zookeeper.auth.payload": `user:${SECRET}`,
    };
    const own = nimbusConfig(daemonConfig({ config, locations: new Map() }));
    const running = await startNimbus(own, new ClusterState(store), ({ message }) => log.push(message));
    onTestFinished(running.stop);
    const link = new Link(address, { timeoutMs: 30_000, maxCallBytes: 1e6, access: {} });
    const leads = () =>
      expect.poll(() => log.findLast((line) => line.startsWith("this Nimbus"))).toBe("this Nimbus leads");
    await expect.poll(() => state.nimbuses.keys()).toContain(`127.0.0.1:${address.port}`);
    return { ...running, address, store, link, leads, api: new Nimbus(link), code: join(folder, "nimbus/code") };
  };
  const supervisor = async (id) =>
    state.supervisors.put(id, {
      host: "127.0.0.1",
      slots: [await freePort(), await freePort()],
      tags: [],
      startedMs: 0,
    });
  const seats = async () =>
    [...(await state.assignments.all()).values()][0].seats.map(({ supervisor, epoch }) => `${supervisor}${epoch}`);
  return { state, nimbus, supervisor, seats };
}

async function submit({ api }, config = {}, name = "t") {
  const location = await api.upload(join(scratchFolder({ "t.jar": "the code" }), "t.jar"));
  const spec = encodeSpec(specOf({ "topology.workers": 2, ...config }, [[4]]));
  return api.submitSpec({ name, location, spec, given: "{}", inactive: false, replace: false });
}

async function started(timeoutMs?: number) {
  const cluster = clusterOf(timeoutMs);
  for (const id of "abc") await cluster.supervisor(id);
  const first = await cluster.nimbus();
  await first.leads();
  return { ...cluster, first };
}

test("standbys hold the code, refuse changes, and take over without moving anything", async () => {
  const { state, nimbus, seats, first } = await started();
  const standby = await nimbus();
  await submit(first, { "topology.min.replication.count": 2 });
  const [{ release }] = (await state.storms.all()).values();
  expect(readdirSync(standby.code)).toEqual([`${release.checksum}.jar`]);
  await expect(standby.api.deactivate("t")).rejects.toThrow(`the leader is 127.0.0.1:${first.address.port}`);
  await first.stop();
  const late = await nimbus();
  await expect.poll(() => readdirSync(late.code)).toEqual([`${release.checksum}.jar`]);
  const copy = join(scratchFolder(), "copy.jar");
  await fetchCode(late.address, release.checksum, copy, {});
  expect(readFileSync(copy, "utf8")).toBe("the code");
  await standby.leads();
  await standby.api.deactivate("t");
  expect([await seats(), (await late.api.list())[0].status]).toEqual([["a1", "b1"], "INACTIVE"]);

  utimesSync(join(late.code, `${release.checksum}.jar`), 0, 0);
  await standby.api.kill("t", 0);
  await expect.poll(() => existsSync(join(late.code, `${release.checksum}.jar`))).toBe(false);
});

test("only a lost supervisor's seat moves", async () => {
  const { state, seats, first } = await started();
  await submit(first);
  await state.supervisors.remove("a");
  await expect.poll(seats).toEqual(["c2", "b1"]);
});

test("after an outage, supervisors have a session timeout in which to return", async () => {
  const { state, nimbus, seats, first } = await started(600_000);
  await submit(first);
  await first.stop();
  await state.supervisors.remove("a");
  const next = await nimbus();
  await next.leads();
  // The level's expiry shows that rounds have gone on for longer than an ordinary absence is forgiven.
  await next.api.setLogLevels(
    "t",
    new Map([["c0", { action: "UPDATE", target_log_level: "DEBUG", reset_log_level_timeout_secs: 2 }]]),
  );
  await expect.poll(async () => [...(await state.storms.all()).values()][0].logLevels).toEqual({});
  expect(await seats()).toEqual(["a1", "b1"]);
});

test("a hop from one ZooKeeper to another is no outage", async () => {
  const store = new EmbeddedZooKeeper().connect();
  const outages = new Outages(store, 600_000);
  await expect.poll(() => outages.settledMs).toBeGreaterThan(0);
  const { settledMs } = outages;
  for (const connected of [false, true]) await store.setConnected(connected);
  expect(outages.settledMs).toBe(settledMs);
});

test("bad input is refused with its reason, and credentials are neither stored nor shown", async () => {
  const { state, first } = await started();
  const { api, link } = first;
  await expect(submit(first, {}, "../t")).rejects.toThrow("a name has");
  await expect(submit(first, { "topology.workers": 0 })).rejects.toThrow('"topology.workers" is 0');
  await expect(link.call("uploadChunk", { location: "../x", chunk: new Uint8Array() })).rejects.toThrow(
    "no open upload",
  );
  await expect(link.call("shamalReadCode", { checksum: "../x", offset: 0n })).rejects.toThrow("no SHA-256");
  await submit(first, { "storm.zookeeper.topology.auth.payload": SECRET });
  await expect(submit(first)).rejects.toThrow("already running");
  await expect(api.rebalance("t", { num_executors: new Map([["c9", 1]]) })).rejects.toThrow('no component "c9"');
  expect(JSON.stringify([...(await state.storms.all()), await link.call("getNimbusConf", {})])).not.toContain(SECRET);
});

test("state ties a name to a supervisor, across kills and that supervisor's loss, until it is given up", async () => {
  const { state, seats, first } = await started();
  const config = { "shamal.state": true };
  const homes = async () => (await state.stateHomes.get("t"))?.map(({ supervisor }) => supervisor);
  const resubmit = async (more = {}) => {
    await first.api.kill("t", 0);
    await expect.poll(() => state.storms.keys()).toEqual([]);
    await submit(first, { ...config, ...more });
  };
  const trouble = async () => (await first.link.call("getTopologySummaryByName", { name: "t" })).sched_status;
  await submit(first, config);
  await expect.poll(homes).toEqual(["a"]);
  await state.supervisors.remove("a");
  await expect.poll(trouble).toContain("no place for c0: its state is on 127.0.0.1, whose supervisor a is gone");
  await resubmit();
  await expect.poll(trouble).toContain(`-c 'shamal.state.abandoned=["a"]'`);
  await resubmit({ "shamal.state.abandoned": ["a"] });
  await expect.poll(seats).toEqual(["b1"]);
  expect(await homes()).toEqual(["b"]);
});

test("a ZooKeeper that has lost its data learns from the supervisors where state is", async () => {
  const { state, first } = await started();
  const remembered = (supervisor, timeMs) => [
    { name: "t", homes: [{ component: "c0", supervisor, host: "h", pinned: "[[],[]]" }], timeMs },
  ];
  await state.supervisors.update("a", (record) => ({ ...record, remembered: remembered("a", 1) }));
  await state.supervisors.update("b", (record) => ({ ...record, remembered: remembered("c", 2) }));
  await submit(first, { "shamal.state": true });
  await expect.poll(() => state.stateHomes.get("t")).toMatchObject([{ supervisor: "c" }]);
});
