import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { markOf } from "../../src/state/process-mark.ts";
import { signalChild } from "../../src/worker/signals.ts";
import { blocks } from "../docs/blocks.ts";
import { freePort } from "../support/free-port.ts";
import { shamal, startShamal } from "./shamal.ts";

test("dev-cluster runs a submission, keeps its folder to itself, and takes its workers with it", async () => {
  const config = `drpc.port: 0\ndrpc.http.port: 0\nnimbus.thrift.port: ${await freePort()}\nsupervisor.slots.ports: [${await freePort()}]\n`;
  const files = { "storm.yaml": config, "words.yaml": blocks("yaml", "yaml")[0] };
  const { child, cwd, output, ended } = startShamal("dev-cluster --config storm.yaml", files);
  onTestFinished(async () => void (child.kill() && (await ended)));
  await expect.poll(() => output.stderr).toContain("this Nimbus leads");
  expect(await shamal("submit words.yaml --config storm.yaml", cwd)).toMatchObject({ status: 0 });
  const folder = join(cwd, "storm-local/logs");
  const logs = () =>
    readdirSync(folder, { recursive: true })
      .filter((path) => path.endsWith("worker.log"))
      .map((path) => readFileSync(join(folder, path), "utf8"));
  await expect.poll(() => logs().join()).toContain('"component":"log"');

  for (const [more, message] of [
    ["", `another supervisor, process ${child.pid}, is using`],
    ["-c storm.local.dir=other", "cannot listen on 127.0.0.1"],
    ["-c storm.local.dir=words.yaml/x", "Check storm.local.dir"],
  ]) {
    const { status, stderr } = await shamal(`dev-cluster --config storm.yaml ${more}`, cwd);
    expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
  }

  const worker = Number(/started the worker .* process (\d+)/.exec(output.stderr)[1]);
  signalChild(child, "SIGTERM");
  expect([(await ended).status, markOf(worker)]).toEqual([0, undefined]);
});
