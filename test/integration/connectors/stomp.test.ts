import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { STOMP_LOGIN, startActiveMq, stockStompClient } from "../../../scripts/queues/activemq.ts";
import { stompSink, stompSpout } from "../../../src/connectors/index.ts";
import { eventually, feeding, reading } from "../../connectors/support.ts";
import { blocks } from "../../docs/blocks.ts";
import { freePort } from "../../support/free-port.ts";
import {
  expectRefusal,
  numbers,
  ODD,
  proxyTo,
  runExample,
  serverFolder,
  write,
  writeAcrossRestart,
  writeFromJar,
} from "./queues/support.ts";
import { spoutContract } from "./spout-contract.ts";

let [broker, login, securePort, ca] = [];

beforeAll(async () => {
  const { folder, cert, key, remove } = serverFolder();
  ca = cert;
  const store = join(folder, "keys.p12");
  execFileSync("openssl", ["pkcs12", "-export", "-in", cert, "-inkey", key, "-out", store, "-passout", "pass:keys"]);
  securePort = await freePort();
  const flags = [`-Djavax.net.ssl.keyStore=${store}`, "-Djavax.net.ssl.keyStorePassword=keys"];
  broker = await startActiveMq(folder, flags, [`stomp+ssl://127.0.0.1:${securePort}`]);
  login = { url: broker.url, ...STOMP_LOGIN };
  return () => broker.kill().then(remove);
});

async function send(destination, bodies, headers = {}) {
  const stock = await stockStompClient(broker.url);
  await Promise.all(bodies.map((body) => stock.send(destination, body, headers)));
  await stock.close();
}

/** Everything in a queue, as the stock client reads it. */
async function bodiesOf(destination) {
  await send(destination, ["end"]);
  const [stock, bodies] = [await stockStompClient(broker.url), []];
  stock.client.subscribe(destination, ({ body }) => bodies.push(body));
  await eventually(() => expect(bodies.at(-1)).toBe("end"));
  await stock.close();
  return bodies.slice(0, -1);
}

spoutContract("a JMS queue over STOMP", () => {
  const destination = "/queue/open.contract";
  return {
    spout: { builtin: "stomp", options: { ...login, destination, format: "json" }, parallelism: 2 },
    send: (records) => send(destination, records),
    restart: broker.restart,
  };
});

test("the sink loses nothing through a restart", async () => {
  const destination = "/queue/open.restart";
  await writeAcrossRestart(stompSink({ ...login, destination, value: "text" }), 4000, broker);
  expect(new Set(await bodiesOf(destination))).toEqual(new Set(numbers(4000)));
});

test("a value stays one in a body, a destination and a header, there and back", async () => {
  const name = `"a" $b\nc:d\\n`;
  const sink = stompSink({ ...login, destination: "/queue/open.{key}", value: "text", headers: { h: "{key}" } });
  const bodies = [ODD, "", "nul\0SEND\n\n\0", new Uint8Array([104, 0, 105])];
  const rows = bodies.map((body) => [name, body]);
  expect(await write(sink, rows)).toEqual([]);
  const destination = `/queue/open.${name}`;
  await write(stompSink({ ...login, destination, value: "text", headers: { h: "{key}" } }), [[ODD, "last"]]);
  const run = reading(stompSpout({ ...login, destination }));
  await run.sees([ODD, "", "nul\0SEND\n\n\0", "h\0i", "last"]);
  expect(run.rows[0][1]).toMatchObject({ destination, h: name, persistent: "true" });
  expect(run.rows[0][1], "text is a TextMessage").not.toHaveProperty("content-length");
  expect(run.rows[4][1].h).toBe(ODD);
});

test("what is forbidden, too long or not one destination takes the dead-letter route, and the rest is written", async () => {
  const sink = stompSink({ ...login, destination: "/queue/{key}", value: "text", headers: { h: "{text}" } });
  const rows = [
    ["open.mixed", "a"],
    ["memory", "b"],
    ["open.mixed,open.other", "c"],
    ["topic://open.mixed", "c"],
    ["open.mixed", "\0"],
    ["open.mixed", "d"],
    ["open.mixed", "x".repeat(20_000)],
    ["open.mixed", "e"],
  ];
  expect((await write(sink, rows)).sort()).toEqual([
    expect.stringMatching(/cannot be part of a header/),
    '"open.mixed,open.other" cannot be part of a destination, since the broker would act on its ","',
    expect.stringMatching(/^"topic:.* cannot be part of a destination/),
    expect.stringMatching(/refused the message: The maximum header length was exceeded/),
    expect.stringMatching(/refused the message: User app is not authorized .*memory/),
  ]);
  expect(new Set(await bodiesOf("/queue/open.mixed"))).toEqual(new Set("ade"));
});

test.each(["priority", "expires", "timestamp", "JMSXGroupSeq"])(
  "a %s that is no number is refused alone",
  async (name) => {
    const destination = `/queue/open.${name}`;
    const sink = stompSink({ ...login, destination, value: "text", headers: { [name]: "{key}" } });
    expect(
      await write(sink, [
        ["high", "a"],
        ["0", "b"],
      ]),
    ).toEqual([expect.stringMatching(`"${name}" must be a.*"high"`)]);
    expect(await bodiesOf(destination)).toEqual(["b"]);
  },
);

test("the spout replays what fails, holds no more than `prefetch`, and takes a selector", async () => {
  const destination = "/queue/open.picky";
  await send(destination, ["other"], { kind: "b" });
  await send(destination, numbers(6), { kind: "a" });
  const seen = [];
  const verdictOf = ([value]) => (seen.push(value) <= 10 ? "fail" : "ack");
  const options = { destination, prefetch: 2, headers: { selector: "kind = 'a'" }, retry: { delay: "5ms" } };
  const run = reading(stompSpout({ ...login, ...options }), { verdictOf });
  await eventually(() => expect(run.rows.map(([value]) => value).sort()).toEqual(numbers(6)));
  await run.stop();
  expect(new Set(seen.slice(0, 10))).toEqual(new Set("01"));
  expect(await bodiesOf(destination)).toEqual(["other"]);
});

test("a durable subscription keeps what is sent over a silent link, and an idle one is not taken for silent", async () => {
  const [proxy, destination] = [await proxyTo(broker.port), "/topic/open.news"];
  const durable = { destination, clientId: "c", headers: { "activemq.subscriptionName": "s" }, heartbeat: "1s" };
  const idle = reading(stompSpout({ ...login, destination: "/queue/open.idle", heartbeat: "1s" }));
  const run = reading(stompSpout({ ...login, ...durable, url: `stomp://127.0.0.1:${proxy.port}` }));
  await eventually(() => send(destination, ["first"]).then(() => expect(run.rows).not.toEqual([])));
  proxy.silence();
  await send(destination, ["kept"]);
  await eventually(() => expect(run.rows.at(-1)[0]).toBe("kept"));
  await run.hasLogged("it was silent for 3 s");
  expect(idle.logs).toEqual([]);
});

test("a password is sent over TLS, and a refusal names its cause and no secret", async () => {
  vi.stubEnv("STOMP_PASSWORD", STOMP_LOGIN.password);
  const secure = { url: `stomps://127.0.0.1:${securePort}`, username: "app", password: "secret:env:STOMP_PASSWORD" };
  const good = { ...secure, tls: { ca }, destination: "/queue/open.tls", connectTimeout: "1h" };
  await write(stompSink({ ...good, value: "text" }), [["", "a"]]);
  await reading(stompSpout(good)).sees(["a"]);
  for (const [options, message] of [
    [{ password: "wrong-word" }, /cannot connect to the STOMP broker at .*password is invalid/],
    [{ password: "two\nlines-word" }, /cannot carry a line break/],
    [{ tls: true }, /self.signed certificate/],
    [{ destination: "/queue/closed" }, /not authorized/],
  ]) {
    await expectRefusal(reading(stompSpout({ ...good, ...options })), message);
  }
  await expectRefusal(feeding(stompSink({ ...good, headers: { "a:b": "c" } }), ["a"], []), /"headers".*"a:b"/);
});

test("the page's topology runs", async () => {
  await send("/queue/open.orders", ["sugar"], { kind: "slow" });
  await send("/queue/open.orders", ["tea"], { kind: "urgent" });
  const url = broker.url.replace("//", `//app:${encodeURIComponent(STOMP_LOGIN.password)}@`);
  const { rows } = reading(stompSpout({ url, destination: "/queue/open.urgent" }));
  const yaml = blocks("stomp", "yaml")[0].replaceAll("shop.", "open.");
  await runExample(yaml, `broker=${url}`, () => expect(rows).toMatchObject([["tea", {}]]));
});

test("a jar carries the client", async () => {
  await writeFromJar("stomp", { ...login, destination: "/queue/open.jar" }, "sand");
  expect(await bodiesOf("/queue/open.jar")).toEqual(["sand"]);
});
