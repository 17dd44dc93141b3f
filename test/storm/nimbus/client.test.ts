import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withNimbus } from "../../../src/storm/nimbus/client.ts";
import { nimbusSettings } from "../../../src/storm/nimbus/settings.ts";
import { formatAddress } from "../../../src/thrift/address.ts";
import { deadEnd, listen, mockNimbus, summaryOf } from "../../support/mock-nimbus.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";

const never = () => new Promise(() => {});
const reached = (options) => withNimbus(options, async (nimbus) => formatAddress(nimbus.address));
const submission = {
  name: "words",
  location: "/inbox/a.jar",
  jsonConf: "{}",
  topology: { spouts: new Map(), bolts: new Map(), state_spouts: new Map() },
};

describe("seeds", () => {
  test.each([
    [{}, undefined, ["localhost:6627"]],
    [{ "nimbus.seeds": ["a", "b:2"], "nimbus.thrift.port": 7 }, undefined, ["a:7", "b:2"]],
    [{ "nimbus.seeds": "a" }, undefined, ["a:6627"]],
    [{ "nimbus.seeds": ["a"], "nimbus.thrift.port": "7" }, "c", ["c:7"]],
    [{}, "::1", ["[::1]:6627"]],
    [{}, "[::1]:7", ["[::1]:7"]],
  ])("of %j and --nimbus %s", (config, nimbus, seeds) => {
    expect(nimbusSettings(config, nimbus).seeds.map(formatAddress)).toEqual(seeds);
  });

  test.each(["", "a:", "a:0", "a:65536", "http://a:8080", "a,b"])("refuse %j", (nimbus) => {
    expect(() => nimbusSettings({}, nimbus)).toThrow("Write HOST or HOST:PORT");
  });

  test.each([
    ["nimbus.seeds", [], "must be a list of hosts"],
    ["nimbus.seeds", [1], "must be a list of hosts"],
    ["nimbus.thrift.port", "x", 'from 1 to 65535, and is "x"'],
    ["nimbus.thrift.client.use.tls", true, "neither SASL nor TLS"],
    ["storm.thrift.transport", "org.apache.storm.security.auth.kerberos.KerberosSaslTransportPlugin", "neither SASL"],
  ])("refuse %s: %j", (key, value, message) => {
    expect(() => nimbusSettings({ [key]: value })).toThrow(message);
  });
});

describe("the leader", () => {
  const naming = (leader, count) =>
    mockNimbus({
      getLeader: () => ({ success: summaryOf(leader) }),
      getClusterInfo: () => ({
        success: { supervisors: [], topologies: [], nimbuses: Array(count).fill(summaryOf(leader)) },
      }),
    });

  test("is found past a dead seed and through a standby", async () => {
    const leader = await mockNimbus();
    const standby = await naming(leader, 2);
    const seeds = [(await deadEnd()).address, standby.address];
    expect(await reached({ config: { "nimbus.seeds": seeds } })).toBe(leader.address);
  });

  test("is a cluster's only Nimbus, though the address that it advertises leads to another", async () => {
    const other = await mockNimbus();
    const { address } = await naming(other, 1);
    expect(await reached({ nimbus: address })).toBe(address);
    expect(other.calls).toEqual([]);
  });

  test("gives way to the seed, with a warning, if it cannot be reached", async () => {
    const warnings = [];
    const { address } = await naming(await deadEnd(), 2);
    expect(await reached({ nimbus: address, onWarning: (text) => warnings.push(text) })).toBe(address);
    expect(warnings).toEqual([expect.stringMatching(/^staying with .* nothing listens there\.$/)]);
  });

  test("is missed with a reason for each seed", async () => {
    const failing = await mockNimbus({ getLeader: () => Promise.reject() });
    const blank = await mockNimbus({ getLeader: () => ({}) });
    const seeds = [(await deadEnd()).address, failing.address, blank.address];
    await expect(reached({ config: { "nimbus.seeds": seeds } })).rejects.toThrow(
      /nothing listens there\.\n(.* no leader yet.*\n){2}.* --nimbus HOST:PORT/,
    );
  });
});

test.each([
  ["it speaks HTTP", "HTTP/1.1 400 Bad Request\r\n\r\n"],
  ["it speaks TLS", "\x15\x03\x03\x00\x02\x02\x50"],
  ["its answer is not framed Thrift", "SSH-2.0-OpenSSH\r\n"],
  ["its answer is not framed Thrift", "\0\0\0\x02ab"],
  ["it hung up", ""],
])("another server is told from Nimbus: %s", async (reason, answer) => {
  const { address } = await listen((socket) => socket.once("data", () => socket.end(answer, "latin1")));
  await expect(reached({ nimbus: address })).rejects.toThrow(`${address} does not answer as Nimbus does: ${reason}`);
});

test("a server that says nothing is given up on", async () => {
  const { address } = await listen(() => {});
  const config = { "storm.thrift.socket.timeout.ms": 50 };
  await expect(reached({ nimbus: address, config })).rejects.toThrow("no answer in 0.05 s");
});

test("a signal ends a call, with its reason", async () => {
  const stop = new AbortController();
  const { address } = await mockNimbus({ activate: () => stop.abort(new Error("enough")) ?? never() });
  const activating = withNimbus({ nimbus: address, signal: stop.signal }, (nimbus) => nimbus.activate("a"));
  await expect(activating).rejects.toThrow(/^enough$/);
});

test("calls made at once each get their own answer", async () => {
  const { address } = await mockNimbus({ isTopologyNameAllowed: ({ name }) => ({ success: name === "b" }) });
  const asking = (nimbus) => Promise.all(["a", "b", "c"].map((name) => nimbus.isTopologyNameAllowed(name)));
  expect(await withNimbus({ nimbus: address }, asking)).toEqual([false, true, false]);
});

test("an upload goes in chunks, and tells its progress", async () => {
  const bytes = randomBytes(700_000);
  const jar = join(scratchFolder({ "a.jar": bytes }), "a.jar");
  const { address, calls } = await mockNimbus({
    beginFileUpload: () => ({ success: "/inbox/a.jar" }),
    uploadChunk: () => ({}),
    finishFileUpload: () => ({}),
  });
  const progress = [];
  const uploading = (nimbus) => nimbus.upload(jar, (sent, total) => progress.push(`${sent}/${total}`));
  expect(await withNimbus({ nimbus: address }, uploading)).toBe("/inbox/a.jar");
  expect(progress).toEqual(["0/700000", "307200/700000", "614400/700000", "700000/700000"]);
  expect(Buffer.concat(calls.flatMap(({ chunk }) => (chunk ? [chunk] : []))).equals(bytes)).toBe(true);
  expect(calls.at(-1)).toEqual({ method: "finishFileUpload", location: "/inbox/a.jar" });
});

describe("a submit", () => {
  async function submit(handler, changes) {
    const { address, calls } = await mockNimbus({ submitTopologyWithOpts: handler });
    await withNimbus({ nimbus: address }, (nimbus) => nimbus.submit({ ...submission, ...changes }));
    return calls.at(-1);
  }

  test("may be inactive", async () => {
    expect((await submit(() => ({}), { inactive: true })).options).toEqual({ initial_status: "INACTIVE" });
  });

  test.each([
    ["AlreadyAliveException", /^a topology named "words" is already running/],
    ["InvalidTopologyException", /finds "words" invalid: because$/],
    ["AuthorizationException", /denies permission: because$/],
  ])("words an %s", async (exception, message) => {
    await expect(submit(() => ({ [exception]: { msg: "because" } }))).rejects.toMatchObject({
      name: "NimbusError",
      exception,
      message: expect.stringMatching(message),
    });
  });

  test("says that its outcome is unknown if Nimbus hangs up", async () => {
    await expect(submit((_, socket) => socket.destroy() && never())).rejects.toThrow(
      "may or may not have taken effect",
    );
  });

  test("is not sent if Nimbus would stall on its size", async () => {
    await expect(submit(never, { jsonConf: " ".repeat(2 ** 20) })).rejects.toThrow("nimbus.thrift.max_buffer_size");
  });
});
