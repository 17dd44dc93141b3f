// What must work in a project that has installed the package, under any runtime.
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { start } from "../../cli/shamal.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { nodeBinDir } from "../support/tools.ts";
import type { Runtime } from "./runtimes.ts";

const startOn = (path: string, command: readonly string[], cwd: string) =>
  start(["env", `PATH=${path}`, "DENO_NO_UPDATE_CHECK=1", ...command], cwd);

async function succeedOn(path: string, command: readonly string[], cwd: string) {
  const ended = await startOn(path, command, cwd).ended;
  expect(ended.status, ended.stdout + ended.stderr).toBe(0);
  return ended;
}

async function download(url: URL): Promise<string> {
  const response = await fetch(url);
  expect(response.status, url.href).toBe(200);
  return response.text();
}

export async function checkWordCount({ path, shamal }: Runtime, project: string): Promise<void> {
  writeFileSync(join(project, "text.txt"), "one two two");
  const args = "run examples/word-count/topology.ts --stay -c ui.port=0 -c wordcount.files=text.txt".split(" ");
  const { output, signalGroup, ended } = startOn(path, [...shamal, ...args], project);
  await expect.poll(() => output.stderr).toMatch(/its UI stays at \S+ /);
  expect(output.stdout).toMatch(/2 {2}#+ +two\n +1 {2}#+ +one\n$/);

  const url = new URL(/its UI stays at (\S+)/.exec(output.stderr)[1]);
  const assets = (await download(url)).match(/(?<=(src|href)=")[^"]+/g);
  expect(assets).toContainEqual(expect.stringMatching(/\.js$/));
  for (const asset of assets) expect(await download(new URL(asset, url))).not.toBe("");
  const summary = JSON.parse(await download(new URL("api/v1/topology/summary", url)));
  expect(summary.topologies).toMatchObject([{ name: "word-count" }]);

  signalGroup("SIGINT");
  expect((await ended).status).toBe(0);
}

export async function checkAdapters({ path, shamal }: Runtime, project: string): Promise<void> {
  // One of the scripts is for Node, whatever the host runs on.
  const withNode = [path, nodeBinDir(20)].join(delimiter);
  const { stdout } = await succeedOn(withNode, [...shamal, "run", "examples/polyglot/topology.ts"], project);
  expect(stdout).toMatch(/^(same [^\n]*\n)+$/);
}

/** Follows the steps that `init` prints. */
export async function checkTemplate({ path, shamal }: Runtime, project: string, language: string): Promise<void> {
  const folder = scratchFolder();
  const { stdout } = await succeedOn(path, [...shamal, "init", folder, "--lang", language], project);
  const [run, test] = stdout
    .trimEnd()
    .split("\n")
    .slice(-2)
    .map((line) => line.trim().split(" "));
  expect([run.at(-1), test.at(-1)]).toEqual(["start", "test"]);
  expect((await succeedOn(path, run, folder)).stderr).toContain('["the",2]');
  await succeedOn(path, test, folder);
}
