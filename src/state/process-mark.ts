import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import process from "node:process";

/** Names one process for good. A pid alone does not, since it is used again. */
export interface ProcessMark {
  readonly pid: number;
  readonly birth: string;
}

/** Undefined if no such process runs. */
export function markOf(pid: number): ProcessMark | undefined {
  const [state, birth] = process.platform === "linux" ? askProc(pid) : askPs(pid);
  return state && birth && !state.startsWith("Z") ? { pid, birth } : undefined;
}

export function isRunning({ pid, birth }: ProcessMark): boolean {
  return markOf(pid)?.birth === birth;
}

export function signalProcess(mark: ProcessMark, signal: NodeJS.Signals): void {
  try {
    if (isRunning(mark)) process.kill(mark.pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

function askProc(pid: number): (string | undefined)[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // In proc(5), the state is field 3, after a name that may hold anything, and the start since boot is field 22.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [fields[0], `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${fields[19]}`];
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return [];
    throw error;
  }
}

function askPs(pid: number): string[] {
  const options = { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" } } as const;
  const { stdout } = spawnSync("/bin/ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], options);
  const [state = "", ...start] = stdout.trim().split(/\s+/);
  return [state, start.join(" ")];
}
