import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { tcpDial, tcpListen } from "../../src/transport/tcp.ts";
import { fromWire, toWire } from "../../src/transport/wire-values.ts";
import { admit } from "../../src/values/admit.ts";
import { encodeJson } from "../../src/values/json-encode.ts";
import { parseJsonExactly } from "../../src/values/json-parse.ts";
import { AWKWARD } from "../support/child-rig.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const HOST = "127.0.0.1";

async function echoServer(access) {
  let accepted = 0;
  const server = await tcpListen({ host: HOST, port: 0 }, access, (channel) => {
    accepted++;
    return { hear: (message) => channel.send(message), broke() {} };
  });
  onTestFinished(server.close);
  return { address: { host: HOST, port: server.port }, accepted: () => accepted };
}

/** Resolves with the echoes, or with the reason why the connection broke. */
function echoes(address, access, messages = [["report", "hi"]]) {
  return new Promise((resolve) => {
    const heard = [];
    const hear = (message) => heard.push(message) === messages.length && resolve(heard);
    const channel = tcpDial(access)(address, { hear, broke: resolve });
    onTestFinished(() => channel.close());
    for (const message of messages) channel.send(message);
  });
}

test("values cross exactly, whatever their size", async () => {
  const { address } = await echoServer({});
  const anyText = fc.string({
    unit: fc.integer({ min: 0, max: 0xffff }).map((unit) => String.fromCharCode(unit)),
    size: "medium",
  });
  const values = [
    ...[...AWKWARD, "NaN", "-Infinity", "-0", '"\\ufeffa"', `"\\ufeff${"é".repeat(200)}"`, '{"\\ud800":[1.50]}'].map(
      (text) => parseJsonExactly(text),
    ),
    ...[-0, 2 ** 53, 2 ** 40, -(2 ** 40), 0.1, Uint8Array.of(0, 255), [[0, 1]], "x".repeat(5_000_000)],
    ...fc.sample(fc.oneof(fc.jsonValue(), fc.double(), fc.bigInt(), anyText), { seed: 1, numRuns: 500 }),
  ].map((value) => admit([value], 256));
  const heard = await echoes(
    address,
    {},
    values.map((tuple) => ["batch", 1, [], [toWire(tuple)]]),
  );
  const spelt = (tuple) => encodeJson(tuple, (bytes) => `<${bytes}>`);
  const arrived = heard.map(([, , , [wire]]) => admit(fromWire(wire), 256));
  expect(arrived.map(spelt)).toEqual(values.map(spelt));
  expect(arrived).toEqual(values);
});

test.each([{ secret: "wrong" }, {}])("a dialler with %j is not heard", async (access) => {
  const { address, accepted } = await echoServer({ secret: "right" });
  expect([await echoes(address, access), accepted()]).toEqual([expect.stringContaining("the same secret"), 0]);
});

test("garbage and stalled connections harm nothing, and a stranger is told no proof", async () => {
  const access = { secret: "right" };
  const { address, accepted } = await echoServer(access);
  const stalled = Array.from({ length: 50 }, () => connect(address).on("error", () => {}));
  onTestFinished(() => stalled.forEach((socket) => void socket.destroy()));
  for (const garbage of ["GET / HTTP/1.1\r\n".repeat(9), randomBytes(1_000_000), `shamal link 1\n${"x".repeat(64)}`]) {
    let bytes = 0;
    const socket = connect(address)
      .on("error", () => {})
      .on("data", (chunk) => (bytes += chunk.length));
    socket.write(garbage);
    await new Promise((resolve) => socket.once("close", resolve));
    expect(bytes).toBeLessThanOrEqual("shamal link 1\n".length + 32);
  }
  expect([await echoes(address, access), accepted()]).toEqual([[["report", "hi"]], 1]);
});

test("a listener that throws breaks that connection alone", async () => {
  const server = await tcpListen({ host: HOST, port: 0 }, {}, () => ({
    hear: (message) => message.no.such,
    broke() {},
  }));
  onTestFinished(server.close);
  expect(await echoes({ host: HOST, port: server.port }, {})).toMatch(/closed|ECONNRESET/);
  await once(connect(server.port, HOST).unref(), "data");
});

test("TLS takes a certificate of the authority, and no other", async () => {
  const folder = scratchFolder();
  const [good, other] = ["good", "other"].map((name) => {
    const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${name} -addext subjectAltName=IP:${HOST} -addext basicConstraints=critical,CA:FALSE`;
    execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "pipe" });
    return { tls: { cert, key, ca: cert } };
  });
  const { address } = await echoServer(good);
  expect(await echoes(address, good)).toEqual([["report", "hi"]]);
  expect(await echoes(address, other)).toMatch(/SELF_SIGNED|certificate/i);
});
