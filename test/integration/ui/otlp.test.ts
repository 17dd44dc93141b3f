import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { COMMAND, start } from "../../cli/shamal.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { startCollector } from "../../telemetry/collector.ts";
import { otlpPython, projectDir } from "../support/tools.ts";

/** Protobuf messages that follow one another read as one. */
const DECODER = `
import json, sys
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
table = lambda pairs: {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in pairs}
print(json.dumps([
    dict(trace=span.trace_id.hex(), id=span.span_id.hex(), parent=span.parent_span_id.hex(), name=span.name,
         ms=(span.end_time_unix_nano - span.start_time_unix_nano) / 1e6, startMs=span.start_time_unix_nano / 1e6,
         error=span.status.message, **table(span.attributes), **table(group.resource.attributes))
    for group in ExportTraceServiceRequest.FromString(sys.stdin.buffer.read()).resource_spans
    for scope in group.scope_spans for span in scope.spans]))`;

const PROJECT = {
  "t.yaml": `
name: traced
config: { topology.workers: 2, password: "secret:env:PASSWORD" }
spouts: [{ id: lines, command: printenv PASSWORD, lines: text, outputs: [line] }]
bolts:
  - { id: split, command: python3 split.py, outputs: [word] }
  - { id: log, builtin: log, parallelism: 2 }
streams: [{ from: lines, to: split }, { from: split, to: log, grouping: all }]`,
  "split.py": "import storm, time\n@storm.bolt\ndef split(line):\n    time.sleep(0.1)\n    yield 'word'\nsplit.run()",
};

const ENVIRONMENT = ["env", "PASSWORD=open-sesame-42", "OTEL_RESOURCE_ATTRIBUTES=team=sand"];
const runArguments = (endpoint: string) => ["run", "t.yaml", "-c", `shamal.trace.otlp.endpoint=${endpoint}`];

test("the spans of two workers decode as one tree, with secrets masked", async () => {
  const { endpoint, requests } = await startCollector(200);
  const { status, stderr } = await start([...ENVIRONMENT, ...COMMAND, ...runArguments(endpoint)], PROJECT).ended;
  expect(status, stderr).toBe(0);
  const input = Buffer.concat(requests.map(({ body }) => body));
  const spans = JSON.parse(execFileSync(otlpPython, ["-c", DECODER], { input, encoding: "utf8" }));
  const edges = spans.map(({ name, parent }) => `${spans.find(({ id }) => id === parent)?.name ?? parent}>${name}`);
  expect(edges.sort()).toEqual([">lines", "lines>split", "split>log", "split>log"]);
  const distinct = (key: string) => [...new Set(spans.map((span) => span[key]))];
  expect(["trace", "id", "process.pid"].map((key) => distinct(key).length)).toEqual([1, 4, 2]);
  expect(["service.name", "team", "error"].map(distinct)).toEqual([["traced"], ["sand"], [""]]);
  const split = spans.find(({ name }) => name === "split");
  expect(split).toMatchObject({ "shamal.values": '["***"]', "shamal.verdict": "acked" });
  expect(split.ms).toBeGreaterThan(100);
  expect(Math.abs(Date.now() - split.startMs)).toBeLessThan(60_000);
  expect(input.includes("open-sesame")).toBe(false);
});

test("without the SDK, a run says what to install", async () => {
  const home = scratchFolder();
  for (const part of ["dist", "adapters", "package.json"])
    cpSync(join(projectDir, part), join(home, part), { recursive: true });
  mkdirSync(join(home, "node_modules"));
  for (const name of readdirSync(join(projectDir, "node_modules")).filter((each) => each !== "@opentelemetry"))
    symlinkSync(join(projectDir, "node_modules", name), join(home, "node_modules", name));
  const { endpoint } = await startCollector(200);
  const command = [...ENVIRONMENT, process.execPath, join(home, "dist/cli/main.js"), ...runArguments(endpoint)];
  const { status, stderr } = await start(command, PROJECT).ended;
  expect(status).toBe(1);
  expect(stderr).toMatch(/npm install "@opentelemetry\/exporter-trace-otlp-proto@\S+ "@opentelemetry\/resources@/);
  expect(stderr).not.toMatch(/^\s+at /m);
});
