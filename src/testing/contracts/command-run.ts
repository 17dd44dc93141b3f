import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { signalChild } from "../../worker/signals.ts";

// From `src/` too, as under a test runner, this is the built program.
const MAIN = fileURLToPath(new URL("../../../dist/cli/main.js", import.meta.url));
const LOG_CHARS_KEPT = 4000;

/** A `shamal run` in a process of its own, which can be killed as a crash would. */
export class CommandRun {
  /** The end of its log. */
  log = "";
  hasEnded = false;
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;

  constructor(args: readonly string[], cwd: string) {
    const runtime = "Deno" in globalThis ? ["run", "-A"] : [];
    this.#child = spawn(process.execPath, [...runtime, MAIN, "run", ...args], { cwd });
    this.#child.stdout?.resume();
    this.#child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.log = (this.log + text).slice(-LOG_CHARS_KEPT);
    });
    this.#ended = once(this.#child, "close").then(() => {
      this.hasEnded = true;
    });
  }

  get status(): number | null {
    return this.#child.exitCode;
  }

  workerPids(): number[] {
    const table = execFileSync("ps", ["-Aww", "-o", "pid=", "-o", "ppid=", "-o", "args="], { encoding: "utf8" });
    const rows = table.split("\n").flatMap((line) => (line.includes("worker-main") ? [line.trim().split(/\s+/)] : []));
    return rows.filter(([, parent]) => Number(parent) === this.#child.pid).map(([pid]) => Number(pid));
  }

  interrupt(): void {
    signalChild(this.#child, "SIGINT");
  }

  /** The command and its workers. */
  async kill(): Promise<void> {
    if (this.hasEnded) return;
    const workers = this.workerPids();
    this.#child.kill("SIGKILL");
    killAll(workers);
    await this.#ended;
  }
}

export function killAll(pids: readonly number[]): void {
  for (const pid of pids) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  }
}
