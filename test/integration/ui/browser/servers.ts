import { readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { COMMAND, start } from "../../../cli/shamal.ts";
import { freePort } from "../../../support/free-port.ts";
import type { Files } from "../../../support/scratch-folder.ts";

const folder = new URL("orders/", import.meta.url);

export const ORDERS: Files = Object.fromEntries(
  readdirSync(folder)
    .filter((name) => /\.(py|yaml)$/.test(name))
    .map((name) => [name, readFileSync(new URL(name, folder))]),
);

/** Starts a command that is asked to end after the test, so that it takes its workers with it. */
export function startDaemon(args: readonly string[], files: Files | string) {
  const daemon = start([...COMMAND, ...args], files);
  onTestFinished(async () => void (daemon.child.kill() && (await daemon.ended)));
  return daemon;
}

/** Starts a command with a free port in the setting `key`, and waits for its pages. */
export async function startPages(args: readonly string[], key: string, files: Files | string, given?: number) {
  const port = given ?? (await freePort());
  const server = start([...COMMAND, ...args, "-c", `${key}=${port}`], files);
  const url = `http://127.0.0.1:${port}/`;
  const answer = () =>
    fetch(url).then(
      async (response) => (await response.text()) && "the pages",
      () => server.output.stderr,
    );
  await expect.poll(answer, { interval: 100 }).toBe("the pages");
  return { ...server, url, port };
}

/** `shamal run --ui` on the `topology.yaml` of these files. */
export function runWithUi(config: Readonly<Record<string, string | number>> = {}, files: Files = ORDERS) {
  const settings = Object.entries(config).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
  return startPages(["run", "topology.yaml", "--ui", ...settings], "ui.port", files);
}
