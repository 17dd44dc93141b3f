import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import process from "node:process";
import { fileURLToPath } from "node:url";

// From `src/` too, as under a test runner, this is the built program.
const MAIN = fileURLToPath(new URL("../../dist/cli/worker-main.js", import.meta.url));

/**
 * Starts a worker on the orders in `folder`, which is its last argument, in a session of its own. It logs JSON lines
 * to stderr. SIGTERM closes its tasks in order; its children end with it, however it ends. An error ends it with status 1.
 */
export function spawnWorker(folder: string, stdio: StdioOptions): ChildProcess {
  const runtime = "Deno" in globalThis ? ["run", "-A"] : [];
  return spawn(process.execPath, [...runtime, MAIN, folder], { stdio, detached: true });
}
