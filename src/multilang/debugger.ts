import { spawnSync } from "node:child_process";
import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";
import type { Launch } from "./launch.ts";

const HOOKS = fileURLToPath(new URL("../../adapters/debug", import.meta.url));

/** Lets a child's debugger use the host's terminal, if it has one. A child has none of its own. */
export function withDebugger(launch: Launch): Launch {
  // Deno cannot give a child our stderr as its stdin.
  const { status, stdout } = spawnSync("sh", ["-c", "tty <&2"], {
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
  });
  if (status !== 0) return launch;
  const PYTHONPATH = [launch.env.PYTHONPATH, HOOKS].join(delimiter);
  return {
    ...launch,
    env: { PYTHONBREAKPOINT: "shamal_pdb.set_trace", ...launch.env, PYTHONPATH, SHAMAL_TTY: stdout.trim() },
  };
}
