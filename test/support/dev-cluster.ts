import { expect, onTestFinished } from "vitest";
import { shamal, startShamal } from "../cli/shamal.ts";
import { freePort } from "./free-port.ts";
import type { Files } from "./scratch-folder.ts";

/** A `shamal dev-cluster` on free ports, with two slots, in a folder of these files. */
export async function devCluster(files: Files, more: object = {}) {
  const config = {
    ...{ "drpc.port": 0, "drpc.http.port": 0, "nimbus.thrift.port": await freePort() },
    ...{ "ui.port": await freePort(), "logviewer.port": await freePort() },
    ...{ "supervisor.slots.ports": [await freePort(), await freePort()], ...more },
  };
  const cluster = startShamal("dev-cluster --config storm.yaml", { ...files, "storm.yaml": JSON.stringify(config) });
  const { cwd, child, ended, output } = cluster;
  onTestFinished(async () => void (child.kill() && (await ended)));
  await expect.poll(() => output.stderr).toContain("this Nimbus leads");
  return {
    ...{ config, cwd, output },
    run: (args: string) => shamal(`${args} --config storm.yaml`, cwd),
    start: (args: string) => startShamal(`${args} --config storm.yaml`, cwd),
  };
}
