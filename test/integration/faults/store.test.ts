import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { SharedStore } from "../../../src/cluster/state/shared-store.ts";
import { ZooKeeperStore } from "../../../src/cluster/store/zookeeper.ts";
import { storeContract, until } from "../../cluster/store-contract.ts";
import { stateStoreContract } from "../../state/store-contract.ts";
import { freePort } from "../../support/free-port.ts";
import { zooKeeperCommand } from "./support/zookeeper.ts";

const HOST = "127.0.0.1";
const folder = mkdtempSync(join(tmpdir(), "shamal-zookeeper-"));
let server: ChildProcess;
let port = 0;

async function listen(onSocket) {
  const listener = createServer(onSocket).listen(0, HOST);
  await once(listener, "listening");
  return listener;
}

beforeAll(async () => {
  port = await freePort();
  const lines = [`dataDir=${folder}`, `clientPort=${port}`, `clientPortAddress=${HOST}`, "admin.enableServer=false"];
  writeFileSync(
    join(folder, "zoo.cfg"),
    [...lines, "tickTime=200", "maxSessionTimeout=60000", "forceSync=no"].join("\n"),
  );
  const [program, ...args] = zooKeeperCommand(join(folder, "zoo.cfg"));
  server = spawn(program, args, { stdio: "ignore" });
  await once(server, "spawn");
});

afterAll(async () => {
  server.kill("SIGKILL");
  await once(server, "exit");
  rmSync(folder, { recursive: true });
});

/** A way to the server that can swallow data, and closes nothing while it does. */
async function wire() {
  const state = { silent: false, port: 0 };
  const sockets = [];
  const listener = await listen((near) => {
    const far = connect(port, HOST);
    sockets.push(near, far);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.setNoDelay().on("data", (data) => state.silent || to.write(data));
      from.on("error", () => {}).on("close", () => state.silent || to.end());
    }
  });
  onTestFinished(() => {
    listener.close();
    for (const socket of sockets) socket.destroy();
  });
  state.port = listener.address().port;
  return state;
}

function open(ports, options) {
  const log = [];
  const config = { servers: ports.map((each) => ({ host: HOST, port: each })), sessionTimeoutMs: 2000, ...options };
  const store = new ZooKeeperStore(config, ({ message }) => log.push(message));
  onTestFinished(() => store.close());
  return { store, log, ready: () => until(() => expect(store.connected).toBe(true)) };
}

const newRoot = () => `/tests/${randomUUID()}`;

describe("the coordination store, on ZooKeeper", () =>
  stateStoreContract(() => new SharedStore(open([port], { root: newRoot() }).store)));

describe("[ci] the contract, on ZooKeeper", () =>
  storeContract(() => {
    const root = newRoot();
    return async () => {
      const link = await wire();
      const { store, ready } = open([link.port], { root });
      await ready();
      return {
        store,
        cut: () => Object.assign(link, { silent: true }),
        mend: () => Object.assign(link, { silent: false }),
      };
    };
  }));

test("a silent server is left for another, in the same session", async () => {
  const wires = [await wire(), await wire()];
  const { store, log, ready } = open(
    wires.map((each) => each.port),
    { root: newRoot(), sessionTimeoutMs: 4000 },
  );
  await ready();
  await store.commit([{ op: "create", path: "/mine", ephemeral: true }]);
  const current = wires.find((each) => log.at(-1).endsWith(`:${each.port}`));
  current.silent = true;
  await expect(store.read("/mine")).rejects.toMatchObject({ code: "unreachable" });
  await ready();
  expect(log.at(-1)).toBe(`connected to ZooKeeper at ${HOST}:${wires.find((each) => each !== current).port}`);
  expect(await store.children("/")).toEqual(["mine"]);
});

test("[ci] with credentials, the tree is closed to those who lack them", async () => {
  const root = `/${randomUUID()}`;
  const owner = open([port], { root, digest: "shamal:right" });
  await owner.ready();
  await owner.store.commit([{ op: "create", path: "/a" }]);
  for (const options of [{ root }, { root, digest: "shamal:wrong" }, { root: `${root}/a` }]) {
    const { store } = open([port], options);
    await until(() => expect(store.children("/")).rejects.toThrow(`${options.root} in ZooKeeper is closed to us`));
  }
  const peer = open([port], { root, digest: "shamal:right" });
  await peer.ready();
  expect(await peer.store.children("/")).toEqual(["a"]);
});

test("credentials are refused for a root that is open to all", async () => {
  const root = newRoot();
  await open([port], { root }).ready();
  const { store } = open([port], { root, digest: "shamal:right" });
  await until(() => expect(store.children("/")).rejects.toThrow("was made without credentials"));
});
