import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { gate } from "../../src/storm/nimbus/gate.ts";
import { Link } from "../../src/storm/nimbus/link.ts";
import { NIMBUS } from "../../src/storm/nimbus/service.ts";
import { secureContextOf } from "../../src/storm/nimbus/tls.ts";
import { Server } from "../../src/thrift/server.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const secret = "a secret of some length";
const LIMITS = { connections: 8, frameBytes: 10_000, idleMs: 60_000, strangerFrameBytes: 200, strangerMs: 60_000 };

/** It takes every peer to be on another machine. */
async function serving(access, limits = {}) {
  const faults = [];
  const handlers = { getNimbusConf: () => "{}", isTopologyNameAllowed: () => true, getLeader: () => JSON.parse("") };
  const server = new Server(NIMBUS, {
    limits: { ...LIMITS, ...limits },
    tls: secureContextOf(access),
    open: (peer) => gate({ ...peer, host: "192.0.2.1" }, access, handlers),
    onFault: (error) => faults.push(error),
  });
  const address = { host: "127.0.0.1", port: await server.listen({ host: "127.0.0.1", port: 0 }) };
  onTestFinished(() => server.close());
  const link = (own = access) => new Link(address, { timeoutMs: 30_000, maxCallBytes: 1e6, access: own });
  const raw = (bytes) => {
    const socket = connect(address).on("error", () => {});
    socket.resume().write(Buffer.from(bytes));
    return { connected: once(socket, "connect"), closed: new Promise((resolve) => socket.on("close", resolve)) };
  };
  return { link, raw, faults };
}

test("only the secret lets a peer in, and lifts the limit on its frames", async () => {
  const { link } = await serving({ secret });
  await expect(link({}).call("getNimbusConf", {})).rejects.toThrow("needs the cluster's secret");
  await expect(link({ secret: "other" }).call("getNimbusConf", {})).rejects.toThrow("not that of this cluster");
  const name = "x".repeat(5000);
  await expect(link({}).call("isTopologyNameAllowed", { name })).rejects.toThrow("hung up");
  const proved = link();
  expect(await proved.call("getNimbusConf", {})).toBe("{}");
  expect(await proved.call("isTopologyNameAllowed", { name })).toBe(true);
});

test("garbage, an oversized frame and a handler's bug harm no other call", async () => {
  const { link, raw, faults } = await serving({});
  const good = link();
  await expect(good.call("getLeader", {})).rejects.toThrow("Internal error");
  await Promise.all(
    ["GET / HTTP/1.1\r\n\r\n", [0, 0, 0, 3, 9, 9, 9], [0, 0, 0, 0], [0, 1, 0, 0]].map((bytes) => raw(bytes).closed),
  );
  expect([await good.call("getNimbusConf", {}), faults.length]).toEqual(["{}", 1]);
});

test.each([
  [{}, { idleMs: 50 }],
  [{ secret }, { strangerMs: 50 }],
])("a stalled connection is closed: %#", async (access, limits) => {
  expect(await (await serving(access, limits)).raw([0, 0, 0, 50, 1]).closed).toBeDefined();
});

test("a crowd of strangers pushes out only strangers", async () => {
  const { link, raw } = await serving({ secret });
  const proved = link();
  await proved.call("getNimbusConf", {});
  const crowd = [];
  for (let left = 20; left > 0; left--) await crowd[crowd.push(raw([0])) - 1].connected;
  await crowd[0].closed;
  for (const each of [proved, link()]) expect(await each.call("getNimbusConf", {})).toBe("{}");
});

test("with TLS, a peer on another machine must use it, and checks the certificate", async () => {
  const folder = scratchFolder();
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const make =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
  execFileSync("openssl", [...make.split(" "), "-out", cert, "-keyout", key], { stdio: "ignore" });
  const { link } = await serving({ secret, tls: { cert, key } });
  expect(await link({ secret, tls: { ca: cert } }).call("getNimbusConf", {})).toBe("{}");
  await expect(link({ secret }).call("getNimbusConf", {})).rejects.toThrow("only TLS");
  await expect(link({ secret, tls: {} }).call("getNimbusConf", {})).rejects.toThrow("cannot reach");
});
