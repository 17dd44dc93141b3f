import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PEERS } from "../../src/connectors/shared/peer.ts";
import { startShamal } from "../cli/shamal.ts";
import { startCollector } from "../telemetry/collector.ts";
import { blocks } from "./blocks.ts";
import { commands, terminal } from "./terminal.ts";

const block = (language) => blocks("metrics", language)[0];

test("the metrics page's topology gives the report that the page shows", async () => {
  const files = { "t.yaml": block("yaml"), "split.py": block("python"), "audit.ts": block("ts") };
  const { cwd, ended } = startShamal("run t.yaml", files);
  const { status, stderr } = await ended;
  expect(status, stderr).toBe(0);
  expect(stderr).toMatch(/\[split:3\] metrics: __ack-count=1 words=2\n.*3 emits/s);
  const shown = { ...JSON.parse(block("json")), timeMs: expect.any(Number), periodMs: expect.any(Number) };
  expect(JSON.parse(readFileSync(join(cwd, "metrics.jsonl"), "utf8"))).toEqual(shown);
});

test("it names the versions that the package asks for", () => {
  for (const [, name, range] of block("sh").matchAll(/"(@.+?)@(.+?)"/g)) expect(range).toBe(PEERS[name]);
});

test("its command sends traces to a collector", async () => {
  const { endpoint, requests } = await startCollector(200);
  const { type } = await terminal({
    "topology.yaml": block("yaml"),
    "split.py": block("python"),
    "audit.ts": block("ts"),
  });
  await type(commands("metrics")[1].replace("http://localhost:4318", endpoint));
  expect(requests[0]).toMatchObject({ url: "/v1/traces" });
});
