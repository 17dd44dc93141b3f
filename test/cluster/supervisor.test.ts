// A supervisor with real workers. The tests play Nimbus.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import process from "node:process";
import { expect, onTestFinished, test } from "vitest";
import { daemonConfig } from "../../src/cluster/daemon-config.ts";
import { ClusterState } from "../../src/cluster/state/cluster-state.ts";
import { EmbeddedZooKeeper } from "../../src/cluster/store/embedded.ts";
import { supervisorConfig } from "../../src/cluster/supervisor/config.ts";
import { writeLocal } from "../../src/cluster/supervisor/local-file.ts";
import { Supervisor } from "../../src/cluster/supervisor/supervisor.ts";
import { markOf } from "../../src/state/process-mark.ts";
import { gate } from "../../src/storm/nimbus/gate.ts";
import { NIMBUS } from "../../src/storm/nimbus/service.ts";
import { Server } from "../../src/thrift/server.ts";
import { readOrders, writeOrders } from "../../src/worker/orders.ts";
import { freePort } from "../support/free-port.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { zip } from "../support/zip.ts";

const HOST = "127.0.0.1";
const ID = "t-1-0";

function specWith(shell, bolts) {
  const source = { command: ["bash", "lines.sh"], env: {}, lines: "text", ...shell };
  const streams = [{ id: "default", fields: ["line"], direct: false }];
  const component = { id: "lines", role: "spout", shell: source, streams, inputs: [], parallelism: 1, config: {} };
  return JSON.stringify({ version: 1, name: "t", config: {}, components: [component, ...bolts] });
}

async function serveJar(jar) {
  const handlers = { shamalReadCode: ({ offset }) => jar.subarray(Number(offset)) };
  const limits = { connections: 9, frameBytes: 4096, idleMs: 60_000, strangerFrameBytes: 4096, strangerMs: 60_000 };
  const server = new Server(NIMBUS, { limits, open: (peer) => gate(peer, {}, handlers), onFault: console.error });
  onTestFinished(() => server.close());
  return { host: HOST, port: await server.listen({ host: HOST, port: 0 }) };
}

async function rig(settings = {}) {
  const [folder, port, zookeeper] = [scratchFolder(), await freePort(), new EmbeddedZooKeeper()];
  const config = { "storm.local.dir": folder, "supervisor.slots.ports": [port], ...settings };
  const state = new ClusterState(zookeeper.connect());
  const jar = readFileSync(zip(join(folder, "t.jar"), { "resources/lines.sh": "echo a; exec sleep 600" }));
  await state.nimbuses.put("nimbus", await serveJar(jar));
  const workerFolder = join(folder, "supervisor/workers", String(port));
  const beat = async () => [...(await state.workerbeats(ID).all()).values()][0];
  let last: Supervisor | undefined;
  onTestFinished(() => last?.stopWorkers());
  return {
    state,
    port,
    workerFolder,
    beat,
    orders: () => readOrders(workerFolder),
    workerLog: () => readFileSync(join(folder, "logs/workers-artifacts", ID, String(port), "worker.log"), "utf8"),
    leftOver: () => ["workers", "stormdist"].flatMap((name) => readdirSync(join(folder, "supervisor", name))),
    errors: async () => (await state.errors(ID).get("__system"))?.map(({ message }) => message).join("\n"),
    start(connected = true) {
      const [store, stop, log] = [zookeeper.connect(), new AbortController(), []];
      store.setConnected(connected);
      const settled = supervisorConfig(daemonConfig({ config, locations: new Map() }));
      const supervisor = new Supervisor(settled, new ClusterState(store), ({ message }) => log.push(message));
      const ended = supervisor.run(stop.signal).then(() => supervisor.close());
      const end = () => {
        stop.abort();
        return ended;
      };
      last = supervisor;
      onTestFinished(end);
      return { store, log, end };
    },
    async assign({ shell = {}, bolts = [], epoch = 0, status = "ACTIVE", stateHomes = [] } = {}) {
      await expect.poll(() => state.supervisors.keys()).toHaveLength(1);
      const [supervisor] = await state.supervisors.keys();
      const release = {
        id: "r",
        spec: specWith(shell, bolts),
        checksum: createHash("sha256").update(jar).digest("hex"),
      };
      const seats = [
        { tasks: [2, ...bolts.map((_, index) => 3 + index)], supervisor, address: { host: HOST, port }, epoch },
      ];
      await state.storms.put(ID, { name: "t", status, release, logLevels: {} });
      await state.assignments.put(ID, { run: "1", release, seats, stateHomes });
    },
    /** The pid of a running worker, other than `former`. */
    async running(former?: number) {
      await expect.poll(beat).toSatisfy((each) => each?.state === "running" && each.pid !== former);
      return (await beat()).pid;
    },
  };
}

test("a worker is started, steered, replaced when it dies or falls silent, and cleaned up after", async () => {
  const it = await rig({ "supervisor.worker.timeout.secs": 3 });
  it.start();
  await it.assign();
  const first = await it.running();
  await it.assign({ status: "INACTIVE" });
  await expect.poll(() => it.orders().active).toBe(false);

  process.kill(first, "SIGKILL");
  const second = await it.running(first);
  expect(await it.errors()).toMatch(/was killed by SIGKILL\. Its log is .*worker\.log/);
  process.kill(second, "SIGSTOP");
  const third = await it.running(second);
  expect(await it.errors()).toContain("no beat within supervisor.worker.timeout.secs");

  await it.state.storms.remove(ID);
  await expect.poll(it.leftOver).toEqual([]);
  expect([second, third].map(markOf)).toEqual([undefined, undefined]);
  await expect.poll(it.beat).toBeUndefined();
});

test("a successor adopts a worker, and looks after it with no ZooKeeper", async () => {
  const it = await rig();
  const former = it.start();
  await it.assign();
  const first = await it.running();
  expect(() => it.start()).toThrow(`another supervisor, process ${process.pid}, is using`);
  await former.end();

  const { store, log } = it.start(false);
  expect(log[0]).toBe(`adopted the worker of ${ID} on port ${it.port}, process ${first}`);
  process.kill(first, "SIGKILL");
  await expect.poll(() => log.at(-1)).toMatch(/^started the worker/);
  store.setConnected(true);
  const second = await it.running(first);
  expect(log.filter((line) => line.startsWith("started"))).toHaveLength(1);

  await it.assign({ epoch: 1 });
  await it.running(second);
  expect(await it.beat()).toMatchObject({ epoch: 1 });
});

test("a process that has since been given a worker's pid is neither adopted nor signalled", async () => {
  const it = await rig();
  const stranger = spawn("sleep", ["600"]);
  onTestFinished(() => void stranger.kill());
  const mark = markOf(stranger.pid);
  mkdirSync(it.workerFolder, { recursive: true });
  writeOrders(it.workerFolder, { topologyId: ID });
  writeLocal(join(it.workerFolder, "process.json"), { pid: stranger.pid, birth: "earlier" });
  const { log, end } = it.start();
  await end();
  expect([log.join(), it.leftOver(), markOf(stranger.pid)]).toEqual([expect.not.stringContaining("adopted"), [], mark]);
});

test("a failed build is reported, and starts no worker", async () => {
  const it = await rig();
  it.start();
  await it.assign({ shell: { build: ["bash", "-c", "echo no compiler >&2; exit 3"] } });
  await expect
    .poll(async () => [...(await it.state.preparations(ID).all()).values()])
    .toEqual([{ host: HOST, releases: { r: { state: "failed", error: expect.stringContaining("no compiler") } } }]);
  expect([await it.errors(), it.orders()]).toEqual([expect.stringContaining("cannot be prepared"), undefined]);
});

test("a slot whose port is taken is reported with the fix, and works once it is free", async () => {
  const it = await rig();
  const squatter = createServer().listen(it.port, HOST);
  onTestFinished(() => void squatter.close());
  await once(squatter, "listening");
  it.start();
  await it.assign();
  await expect.poll(it.errors).toMatch(new RegExp(`:${it.port}\\. Stop what listens there, .*supervisor.slots.ports`));
  squatter.close();
  await it.running();
});

test("a worker that ends with tuples undone says so in its log", async () => {
  const it = await rig();
  const shell = { command: ["python3", "-c", "import storm; storm.bolt(lambda line: 1 / 0).run()"], env: {} };
  const inputs = [{ from: "lines", stream: "default", grouping: { type: "shuffle" } }];
  it.start();
  await it.assign({ bolts: [{ id: "sink", role: "bolt", shell, streams: [], inputs, parallelism: 1, config: {} }] });
  await it.running();
  await expect.poll(it.workerLog).toContain("ZeroDivisionError");
  await it.state.storms.remove(ID);
  await expect.poll(it.workerLog).toContain("lost: lines (task 2): 1 tracked tuple");
});

test("a supervisor remembers where state is, and says so when it starts again", async () => {
  const it = await rig();
  const first = it.start();
  const homes = [{ component: "lines", supervisor: "other", host: "elsewhere", pinned: "" }];
  await it.assign({ stateHomes: homes });
  await it.running();
  await first.end();
  it.start();
  await expect
    .poll(async () => [...(await it.state.supervisors.all()).values()][0].remembered)
    .toMatchObject([{ name: "t", homes }]);
});
