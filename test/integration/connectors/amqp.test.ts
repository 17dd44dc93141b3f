import { connect } from "amqplib";
import { beforeAll, expect, test, vi } from "vitest";
import { startRabbit } from "../../../scripts/queues/rabbitmq.ts";
import { amqpSink, amqpSpout } from "../../../src/connectors/index.ts";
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

const PASSWORD = "s3cret-word";
let [rabbit, url, securePort, ca] = [];

beforeAll(async () => {
  const { folder, cert, key, remove } = serverFolder();
  ca = cert;
  securePort = await freePort();
  rabbit = await startRabbit(folder, [
    ...["default_user = app", `default_pass = ${PASSWORD}`, "max_message_size = 100000", "consumer_timeout = 6000"],
    ...[`listeners.ssl.1 = 127.0.0.1:${securePort}`, `ssl_options.certfile = ${cert}`, `ssl_options.keyfile = ${key}`],
  ]);
  url = rabbit.url.replace("//", `//app:${PASSWORD}@`);
  return () => rabbit.stop().then(remove);
});

async function onChannel(use) {
  const connection = await connect(url);
  const channel = await connection.createConfirmChannel();
  const result = await use(channel);
  await channel.close();
  await connection.close();
  return result;
}

const declare = (queue, settings = {}) => onChannel((channel) => channel.assertQueue(queue, settings));
const countOf = async (queue) => (await onChannel((channel) => channel.checkQueue(queue))).messageCount;
const send = (queue, bodies, headers = {}) =>
  onChannel((channel) => {
    for (const body of bodies) channel.sendToQueue(queue, Buffer.from(body), { persistent: true, headers });
    return channel.waitForConfirms();
  });
const takeAll = (queue) =>
  onChannel(async (channel) => {
    const messages = [];
    const { messageCount } = await channel.checkQueue(queue);
    await channel.consume(queue, (message) => messages.length < messageCount && take(message));
    function take(message) {
      messages.push(message);
      channel.ack(message);
    }
    await eventually(() => expect(messages).toHaveLength(messageCount));
    return messages;
  });
const bodiesOf = async (queue) => (await takeAll(queue)).map(({ content }) => String(content));

spoutContract("an AMQP queue", async () => {
  await declare("contract");
  return {
    spout: { builtin: "amqp", options: { url, queue: "contract", format: "json" }, parallelism: 2 },
    send: (records) => send("contract", records),
    restart: rabbit.restart,
  };
});

test("the sink loses nothing through a restart", async () => {
  await declare("restart");
  await writeAcrossRestart(amqpSink({ url, routingKey: "restart", value: "text" }), 4000, rabbit);
  expect(new Set(await bodiesOf("restart"))).toEqual(new Set(numbers(4000)));
});

test("`declare` makes a queue that is absent, and takes one that has other arguments as it is", async () => {
  await declare("limited", { maxLength: 100 });
  await send("limited", ["old"]);
  await reading(amqpSpout({ url, queue: "limited", declare: "classic" })).sees(["old"]);
  const run = reading(amqpSpout({ url, queue: "made", declare: "classic" }));
  await vi.waitFor(() => send("made", ["new"]).then(() => expect(run.rows).not.toEqual([])), 30_000);
});

test("a value stays one in a body, a routing key and a header, there and back", async () => {
  const run = reading(amqpSpout({ url, queue: "odd", declare: "quorum" }));
  await declare("odd", { arguments: { "x-queue-type": "quorum" } });
  await onChannel((channel) => channel.bindQueue("odd", "amq.direct", `k.${ODD}`));
  const sink = amqpSink({ url, exchange: "amq.direct", routingKey: "k.{key}", value: "text", headers: { h: "{key}" } });
  expect(await write(sink, [[ODD, ODD]])).toEqual([]);
  await send("odd", ["typed"], { n: 1.5, bytes: Buffer.from([255]), at: { "!": "timestamp", value: 9 }, list: [null] });
  await run.sees([ODD, "typed"]);
  expect(run.rows).toMatchObject([
    [ODD, `k.${ODD}`, { h: ODD }],
    ["typed", "odd", { n: 1.5, bytes: { base64: "/w==" }, at: 9, list: [null] }],
  ]);
});

test("what is unroutable, too large or too long takes the dead-letter route, and the rest is written", async () => {
  await declare("mixed");
  const rows = [
    ["mixed", "a"],
    ["nowhere\ud800", "a"],
    ["mixed", "b"],
    ["mixed", "x".repeat(100_001)],
    ["k".repeat(256), "c"],
    ["mixed", "d"],
  ];
  expect((await write(amqpSink({ url, routingKey: "{key}", value: "text" }), rows)).sort()).toEqual([
    "its routing key would take 256 bytes, and the limit is 255",
    expect.stringMatching(/refused the message: .*406.*larger than/),
    expect.stringMatching(/refused the message: no queue takes the routing key "nowhere/),
  ]);
  expect(new Set(await bodiesOf("mixed"))).toEqual(new Set("abd"));
  const sink = amqpSink({ url, routingKey: "nowhere", headers: { h: "{text}" }, mandatory: false });
  expect(await write(sink, rows.slice(2, 4))).toEqual([expect.stringContaining("its headers would take")]);
});

test("the sink waits for room in a queue that nacks, and sends nothing twice", async () => {
  await declare("full", { maxLength: 3, overflow: "reject-publish" });
  const rows = numbers(6).map((text) => [text]);
  const run = feeding(amqpSink({ url, routingKey: "full", value: "text" }), ["text"], rows);
  await run.hasLogged("a queue is full or down. Trying again");
  const first = await bodiesOf("full");
  expect(await run.ended).toMatchObject({ clean: true });
  expect([...first, ...(await bodiesOf("full"))].sort()).toEqual(numbers(6));
});

test("the sink waits out an alarm of the broker, and says so", async () => {
  await declare("alarm");
  await rabbit.control("set_vm_memory_high_watermark", "0");
  const run = feeding(amqpSink({ url, routingKey: "alarm", value: "text", heartbeat: "1s" }), ["text"], [["a"]]);
  await run
    .hasLogged("takes no messages for now: low on memory")
    .finally(() => rabbit.control("set_vm_memory_high_watermark", "0.4"));
  expect(await run.ended).toMatchObject({ clean: true });
  expect(await bodiesOf("alarm")).toEqual(["a"]);
});

test("a failing message is requeued, and a bad one goes on to the queue's dead-letter exchange", async () => {
  await declare("dead");
  const routes = { "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead" };
  await declare("picky", { arguments: { "x-queue-type": "quorum", "x-delivery-limit": 1, ...routes } });
  await send("picky", ['"poison"', "{not json", '"good"']);
  let failures = 0;
  const verdictOf = ([value]) => (value === "poison" && ++failures ? "fail" : "ack");
  const spout = amqpSpout({ url, queue: "picky", format: "json", prefetch: 1, retry: { delay: "1ms" } });
  const run = reading(spout, { verdictOf });
  await run.sees(["good"]);
  await eventually(async () => expect(await countOf("dead")).toBe(2));
  expect([failures, run.errors.length]).toEqual([6, 1]);
});

test("it holds no more than `prefetch`, and after an ack timeout forgets the copies that it had", async () => {
  await declare("slow");
  await send("slow", numbers(10));
  let verdict = "fail";
  const retry = { delay: "500ms", maxDelay: "500ms", limit: 1000 };
  const run = reading(amqpSpout({ url, queue: "slow", prefetch: 4, retry }), { verdictOf: () => verdict });
  await eventually(async () => expect(await countOf("slow")).toBe(6));
  await run.hasLogged("timed out");
  verdict = "ack";
  await eventually(() => expect(run.rows).toHaveLength(10));
  await run.stop();
  expect(run.rows.map(([value]) => value).sort()).toEqual(numbers(10));
  expect(await countOf("slow")).toBe(0);
});

test("the spout outlives a silent link and the deletion of its queue", async () => {
  const proxy = await proxyTo(rabbit.port);
  await declare("silent");
  const run = reading(amqpSpout({ url: url.replace(/\d+$/, proxy.port), queue: "silent", heartbeat: "1s" }));
  await eventually(async () => expect(await declare("silent")).toMatchObject({ consumerCount: 1 }));
  proxy.silence();
  await send("silent", ["a"]);
  await run.sees(["a"]);
  await run.hasLogged("Heartbeat timeout");
  await onChannel((channel) => channel.deleteQueue("silent"));
  await run.hasLogged("NOT_FOUND");
  await declare("silent");
  await send("silent", ["b"]);
  await run.sees(["a", "b"]);
});

test("a password is sent over TLS, and a refusal names its cause and no secret", async () => {
  vi.stubEnv("AMQP_PASSWORD", PASSWORD);
  const secure = { url: `amqps://127.0.0.1:${securePort}`, username: "app", password: "secret:env:AMQP_PASSWORD" };
  const good = { ...secure, tls: { ca }, connectTimeout: "2s" };
  await declare("tls");
  await write(amqpSink({ ...good, routingKey: "tls", value: "text" }), [["", "a"]]);
  await reading(amqpSpout({ ...good, queue: "tls" })).sees(["a"]);
  for (const [options, message] of [
    [
      { ...good, password: "wrong-word", connectTimeout: "1h" },
      /cannot connect to the AMQP broker at .*ACCESS.REFUSED/,
    ],
    [secure, /self.signed certificate/],
    [{ ...good, url: `${good.url}/other` }, /virtual host "other" is absent/],
    [{ ...good, queue: "absent" }, /no queue 'absent'/],
    [{ url: "amqp://app:wrong-word@host/?heartbeat=1" }, /"url" that is "amqp:\/\/\*\*\*@host/],
  ]) {
    await expectRefusal(reading(amqpSpout({ queue: "tls", ...options })), message);
  }
  await expectRefusal(feeding(amqpSink({ ...good, exchange: "absent" }), ["a"], []), /no exchange 'absent'/);
  await expectRefusal(
    feeding(amqpSink({ url, exchange: "x", headers: { BCC: "{a}" } }), ["a"], []),
    /"headers".*"BCC"/,
  );
});

test("the page's topology runs", async () => {
  await Promise.all(["orders", "seen"].map((queue) => declare(queue)));
  await onChannel((channel) => channel.bindQueue("seen", "amq.topic", "seen.*"));
  await send("orders", ['{"item": "tea"}']);
  await runExample(blocks("amqp", "yaml")[0], `broker=${url}`, async () => expect(await countOf("seen")).toBe(1));
  expect(await bodiesOf("seen")).toEqual(['{"item":"tea"}']);
});

test("a jar carries the client", async () => {
  await declare("jar");
  await writeFromJar("amqp", { url, routingKey: "jar" }, "sand");
  expect(await bodiesOf("jar")).toEqual(["sand"]);
});
