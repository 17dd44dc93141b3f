import { expect, onTestFinished, test, vi } from "vitest";
import { Tracer } from "../../src/engine/insight/tracer.ts";
import { Random } from "../../src/engine/random.ts";
import { TaskLog } from "../../src/engine/task-log.ts";
import { topology } from "../../src/index.ts";
import { conceal } from "../../src/secrets/mask.ts";
import { SpanExport } from "../../src/telemetry/span-export.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { numbers, Rig } from "../support/child-rig.ts";
import { freePort } from "../support/free-port.ts";
import { listSpout } from "../support/simulation.ts";
import { startCollector } from "./collector.ts";

test("a span is sent once: when it ends, after the timeout, or at the end; but not if it has left", async () => {
  const [clock, sent] = [new FakeClock(), []];
  const tracer = new Tracer(() => clock.now(), new Random([1]));
  const link = { send: async (spans) => void sent.push(...spans), close() {} };
  const log = new TaskLog(() => {}, clock, undefined, undefined);
  const components = new Map(["source", "held", "far", "late"].entries());
  const spans = new SpanExport({ link, tracer, components, messageTimeoutMs: 5000, clock, log });
  async function sentBy(ms) {
    while (clock.stepTowards(ms)) await new Promise(setImmediate);
    return sent.splice(0).map(({ name, status, attributes }) => [name, status.message, attributes["shamal.values"]]);
  }

  conceal("hunter2-hunter2");
  const root = tracer.begin(0, "default", ["hunter2-hunter2"], "7");
  const branch = (task) => tracer.branch(root, { stream: "default", values: [task] }, task);
  branch(1).takenMs = 1;
  branch(2).hasLeft = true;
  tracer.end(root, "failed");
  expect(await sentBy(4000)).toEqual([["source", "failed", '["***"]']]);
  branch(3);
  expect(await sentBy(8000)).toEqual([["held", "no verdict after the message timeout", "[1]"]]);
  await spans.close();
  expect(await sentBy(8000)).toEqual([["late", "still queued when its worker stopped", "[3]"]]);
});

async function runWith(endpoint) {
  const rig = new Rig();
  const built = topology("t")
    .spout("source", listSpout(numbers(3)))
    .bolt("sink", { from: "source" }, rig.sink);
  const { error } = await rig.run(built, { config: { "shamal.trace.otlp.endpoint": endpoint } });
  expect([error, rig.received.length]).toEqual([undefined, 3]);
  return rig.complaints;
}

test("a run's last spans are flushed, with the headers that the environment asks for", async () => {
  vi.stubEnv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=sand");
  onTestFinished(() => vi.unstubAllEnvs());
  const { endpoint, requests } = await startCollector(200);
  expect(await runWith(endpoint)).toEqual([]);
  expect(requests[0]).toMatchObject({
    url: "/v1/traces",
    headers: { "content-type": "application/x-protobuf", "x-team": "sand" },
  });
});

test.each([
  ["is not there", async () => `http://user:word@127.0.0.1:${await freePort()}`],
  ["refuses", async () => (await startCollector(401)).endpoint],
  ["never answers", async () => (await startCollector()).endpoint],
])("a collector that %s is one warning", async (_, endpointOf) => {
  expect(await runWith(await endpointOf())).toEqual([
    expect.stringMatching(/^traces for the collector at http:\/\/127[\d.:]+\/v1\/traces are being dropped: /),
  ]);
});
