import { Readable } from "node:stream";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { httpSpout } from "../../../src/connectors/index.ts";
import { bolt, topology } from "../../../src/index.ts";
import { freePort } from "../../support/free-port.ts";
import { eventually, reading, running } from "../support.ts";
import { isActive, receiving } from "./support.ts";

const as = (type, encoding = undefined) => ({
  "content-type": type,
  ...(encoding && { "content-encoding": encoding }),
});
const [JSON_TYPE, FORM] = [as("application/json"), as("application/x-www-form-urlencoded")];

test("it takes bodies as people send them", async () => {
  const { post, values } = await receiving();
  const cases = [
    ['{\n "a": 1\n}', JSON_TYPE, [{ a: 1 }]],
    ['[1, "b", [2], 12345678901234567890]', as("application/vnd.api+json"), [1, "b", [2], 12345678901234567890n]],
    ['\uFEFF{"a":1}\r\n\r\n{"a":2}\r\n', as("Application/JSON; charset=UTF-8"), [{ a: 1 }, { a: 2 }]],
    ["[1,2]\n", as("application/x-ndjson"), [[1, 2]]],
    ['{"a":1}\n\né', as("text/plain"), ['{"a":1}', "é"]],
    [Buffer.from("é", "latin1"), as("text/plain; charset=ISO-8859-1"), ["é"]],
    [Buffer.from("\uFEFF[7]", "utf16le").swap16(), as("application/json; charset=utf-16"), [7]],
    [Buffer.from([0x80, 0x93]), as("text/plain; charset=windows-1252"), ["€“"]],
    ["1\n \t\n2", as("application/x-ndjson"), [1, 2]],
    [' [{"a":1}]', FORM, [{ a: 1 }]],
    ["[INFO] up\na=1&b=2", FORM, ["[INFO] up", "a=1&b=2"]],
    [gzipSync("[1]"), as("application/json", "gzip"), [1]],
    [deflateSync("[2]"), as("application/json", "deflate"), [2]],
    [brotliCompressSync("[3]"), as("application/json", "br"), [3]],
    [Buffer.concat([gzipSync('{"a":1}\n'), gzipSync('{"a":2}\n')]), FORM, [{ a: 1 }, { a: 2 }]],
    ["[]", JSON_TYPE, []],
    ["", JSON_TYPE, []],
  ];
  for (const [body, headers, expected] of cases) {
    expect(await post(body, headers), String(body)).toMatchObject({ status: 200, acked: expected.length });
    expect(values()).toEqual(expected);
  }
});

test("with split off, a body is one tuple", async () => {
  const [whole, bytes] = [await receiving({ split: false }), await receiving({ format: "bytes" })];
  await whole.post("a\nb", {}, "/logs/app?x=1");
  await whole.post("[1,2]", JSON_TYPE);
  expect(whole.rows).toEqual([
    ["a\nb", "/logs/app"],
    [[1, 2], "/"],
  ]);
  await bytes.post(gzipSync("x"));
  expect(bytes.values()).toEqual([new Uint8Array(gzipSync("x"))]);
});

test("a bad record goes to errors, and the answer says so", async () => {
  const { post, values, errors } = await receiving();
  const error = expect.stringMatching(/^record 2: it is not JSON/);
  expect(await post("1\n{oops\n3", JSON_TYPE)).toMatchObject({ status: 200, acked: 2, rejected: 1, error });
  expect(await post("[\n4\n", JSON_TYPE)).toMatchObject({ status: 400, acked: 0, rejected: 1 });
  expect(await post('[{"a":1},\n{"a":2}\n', FORM)).toMatchObject({ status: 400, acked: 0, rejected: 1 });
  expect(values()).toEqual([1, 3]);
  expect(errors[0]).toEqual(["{oops", expect.anything(), { sender: "127.0.0.1", path: "/", record: 2 }]);
  expect(errors).toHaveLength(3);
});

test("what it cannot take is refused with the reason, and emits nothing", async () => {
  const { post, url, rows } = await receiving({ maxBodyBytes: 1000 });
  const large = "x".repeat(100_000);
  const cases = [
    [large, {}, 413, "maxBodyBytes"],
    [Readable.from([Buffer.from(large)]), {}, 413, "maxBodyBytes"],
    [gzipSync(large), {}, 413, "maxBodyBytes"],
    [gzipSync("torn").subarray(0, 12), {}, 400, "cannot be unpacked"],
    ["x", as("text/plain", "constructor"), 415, "Use gzip"],
    ["x", as("text/plain; charset=klingon"), 415, "Send UTF-8"],
    [new FormData(), {}, 415, "no forms"],
    ["x", { origin: url }, 403, "web page"],
    ["x", { origin: "null" }, 403, "web page"],
    ["x", { "sec-fetch-site": "same-origin" }, 403, "web page"],
  ];
  for (const [body, headers, status, words] of cases)
    expect(await post(body, headers)).toMatchObject({ status, error: expect.stringContaining(words) });
  expect((await fetch(url)).status).toBe(405);
  expect(rows).toEqual([]);
});

test("a token is taken in three ways, and another address needs one", async () => {
  const token = "a+b/c:=";
  const { post, rows } = await receiving({ token });
  const statuses = await Promise.all([
    post("x", { authorization: `Bearer ${token}` }),
    post("x", { authorization: `Basic ${btoa(`anybody:${token}`)}` }),
    post("x", {}, `/?token=${token}`),
    post("x", {}, `/?a=1&token=${encodeURIComponent(token)}`),
    post("x", { authorization: "Bearer wrong" }),
    post("x"),
  ]);
  expect(statuses.map(({ status }) => status)).toEqual([200, 200, 200, 200, 401, 401]);
  expect(rows).toEqual(Array(4).fill(["x", "/"]));
  const faultWith = (more) => httpSpout({ port: 0, host: "0.0.0.0", ...more }).fault;
  expect(faultWith({})).toMatch(/"host" that is "0.0.0.0".*"token", or "open: true"/);
  expect([faultWith({ token }), faultWith({ open: true })]).toEqual([undefined, undefined]);
});

test("a tuple that fails is replayed, and then fails its request", async () => {
  const failures = { once: 1, always: 99 };
  const { post, values } = await receiving({}, { verdictOf: ([value]) => (failures[value]-- > 0 ? "fail" : "ack") });
  expect(await post("good\nonce")).toMatchObject({ status: 200, acked: 2 });
  expect(values()).toEqual(["good", "once"]);
  expect(await post("good\nalways")).toMatchObject({ status: 503, retryAfter: "1" });
  expect(failures.always).toBe(96);
});

test("a request that times out is the sender's again, and no loss to the run", async () => {
  const config = { "topology.message.timeout.secs": 1 };
  const { post, stop } = await receiving({ timeout: "50ms" }, { config, verdictOf: () => "hold" });
  expect(await post("x")).toMatchObject({ status: 503, error: "it was not acked within 50 ms. Send it again" });
  expect(await stop()).toMatchObject({ clean: true });
});

test("it answers only after the last ack, and says when it is full or draining", async () => {
  const [port, acks] = [await freePort(), []];
  const holder = bolt({ create: () => ({ execute: (tuple, out) => void acks.push(() => out.ack(tuple)) }) });
  const posts = httpSpout({ port, maxRequests: 1 });
  const run = running(topology("t").spout("posts", posts).bolt("hold", { from: "posts" }, holder));
  const url = `http://127.0.0.1:${port}`;
  const post = (body) => fetch(url, { method: "POST", body }).then((response) => response.json());
  await isActive(url);
  let answer: unknown;
  const first = post("a\nb").then((given) => (answer = given));
  await eventually(() => expect(acks).toHaveLength(2));
  acks[0]();
  expect(await post("c")).toEqual({ error: "the spout is full. Send it again" });
  const stopped = run.stop();
  await eventually(async () => expect(await post("c")).toEqual({ error: "the spout is not active. Send it again" }));
  expect([(await fetch(`${url}/health`)).status, answer]).toEqual([503, undefined]);
  acks[1]();
  expect(await first).toEqual({ acked: 2 });
  expect(await stopped).toMatchObject({ clean: true });
});

test("a request of more tuples than may be pending gets through", async () => {
  const { post, rows } = await receiving({}, { config: { "topology.max.spout.pending": 7 } });
  expect(await post("x\n".repeat(500))).toMatchObject({ status: 200, acked: 500 });
  expect(rows).toHaveLength(500);
});

test("each task takes the next port, and a port in use stops the run", async () => {
  const port = Number(new URL((await receiving()).url).port);
  const run = reading(httpSpout({ port: port - 1 }), { parallelism: 2 });
  await expect(run.ended).rejects.toThrow(/cannot listen on 127.0.0.1:\d+ \(EADDRINUSE\).*change the option "port"/);
});
