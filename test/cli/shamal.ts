import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { type Files, scratchFolder } from "../support/scratch-folder.ts";

export const COMMAND = [
  process.execPath,
  ...("Deno" in globalThis ? ["run", "-A"] : []),
  fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url)),
];

/** Starts a program in a folder of these files, leading a process group as a shell's job does. */
export function start([program = "", ...args]: readonly string[], files: Files = {}) {
  const { npm_command, ...env } = process.env;
  const child = spawn(program, args, { cwd: scratchFolder(files), env: { ...env, TERM: "xterm" }, detached: true });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  return {
    child,
    output,
    signalGroup: (signal: NodeJS.Signals) => process.kill(-Number(child.pid), signal),
    ended: once(child, "close").then(([status]) => ({ status, ...output })),
  };
}

export function startShamal(args: string, files?: Files) {
  return start([...COMMAND, ...args.split(" ").filter(Boolean)], files);
}

export function shamal(args: string, files?: Files) {
  return startShamal(args, files).ended;
}
