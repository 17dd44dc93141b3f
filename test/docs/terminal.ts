import { cpSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, onTestFinished } from "vitest";
import { start } from "../cli/shamal.ts";
import { freePort } from "../support/free-port.ts";
import type { Files } from "../support/scratch-folder.ts";
import { blocks } from "./blocks.ts";
import { project, ROOT } from "./project.ts";

const PORTS = { "ui.port": 8080, "drpc.http.port": 3774, "drpc.port": 3772, "nimbus.thrift.port": 6627 };

/** The lines of a page's shell block. */
export const commands = (page: string, index = 0) => blocks(page, "sh")[index].trimEnd().split("\n");

/** Types the manual's commands in a new project. Their hosts become this machine, and their ports free ones. */
export async function terminal(files: Files = {}, copied: readonly string[] = []) {
  const config = { "logviewer.port": await freePort(), "supervisor.slots.ports": [await freePort()] };
  for (const key of [...Object.keys(PORTS), "drpc.invocations.port"]) config[key] = await freePort();
  const cwd = project({ ...files, ".storm/storm.yaml": JSON.stringify(config) });
  for (const folder of copied) cpSync(join(ROOT, folder), join(cwd, folder), { recursive: true });
  const localised = (line: string) =>
    Object.entries(PORTS)
      .reduce((text, [key, port]) => text.replace(new RegExp(`:${port}\\b`), `:${config[key]}`), line)
      .replace(/nimbus\.example\.com|10\.0\.0\.1|localhost/, "127.0.0.1")
      .replace("/etc/shamal/", ".storm/")
      .replace(/^npx /, "");
  const begin = (line: string) => {
    const path = `PATH=${join(cwd, "node_modules/.bin")}:${process.env.PATH}`;
    const started = start(["env", `HOME=${cwd}`, path, "bash", "-ec", localised(line)], cwd);
    onTestFinished(async () => void (started.child.kill() && (await started.ended)));
    return started;
  };
  return {
    cwd,
    begin,
    /** Runs a command that must succeed, and gives its stdout and then its stderr. */
    async type(line: string) {
      const { status, stdout, stderr } = await begin(line).ended;
      expect(status, `${line}\n${stderr}`).toBe(0);
      return stdout + stderr;
    },
    /** Leaves a command running, once it has printed `sign`. */
    async leave(line: string, sign: string | RegExp) {
      const started = begin(line);
      await expect.poll(() => started.output.stdout + started.output.stderr).toMatch(sign);
      return started;
    },
  };
}
