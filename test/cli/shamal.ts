import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { type Files, scratchFolder } from "../support/scratch-folder.ts";

/** Runs a script on the runtime that runs the tests. */
export const RUNTIME = [process.execPath, ...("Deno" in globalThis ? ["run", "-A"] : [])];

export const COMMAND = [...RUNTIME, fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url))];

/** Starts a program in this folder, or in one of these files, leading a process group as a shell's job does. */
export function start([program = "", ...args]: readonly string[], files: Files | string = {}) {
  const cwd = typeof files === "string" ? files : scratchFolder(files);
  const { npm_command, ...env } = process.env;
  const child = spawn(program, args, { cwd, env: { ...env, TERM: "xterm" }, detached: true });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  return {
    child,
    cwd,
    output,
    signalGroup: (signal: NodeJS.Signals) => process.kill(-Number(child.pid), signal),
    ended: once(child, "close").then(([status]) => ({ status, ...output })),
  };
}

/** Put before a command, it gives that a terminal. */
export const IN_TERMINAL = ["python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])"];

export function startShamal(args: string, files?: Files | string) {
  return start([...COMMAND, ...args.split(" ").filter(Boolean)], files);
}

export function shamal(args: string, files?: Files | string) {
  return startShamal(args, files).ended;
}
