import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

const POLL_MS = 50;
const LOG_TAIL_LINES = 30;

/** A running Shamal, or a peer. Its output goes to a file, so that nobody spends time on it during a run. */
export class HostProcess {
  readonly startedEpochSecs = Date.now() / 1000;
  readonly #name: string;
  readonly #logFile: string;
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  #end: string | undefined;

  constructor(name: string, program: string, args: readonly string[], env: NodeJS.ProcessEnv, logFile: string) {
    this.#name = name;
    this.#logFile = logFile;
    const log = openSync(logFile, "w");
    this.#child = spawn(program, args, { env, stdio: ["ignore", log, log] });
    closeSync(log);
    this.#ended = new Promise<string>((resolve) => {
      this.#child.on("error", (error) => resolve(`did not start (${error.message})`));
      this.#child.on("exit", (code, signal) => resolve(`ended with ${signal ?? `status ${code}`}`));
    }).then((end) => {
      this.#end = end;
    });
  }

  /** Rejects, with the end of the log, if the host ends or the time runs out first. */
  async until(awaited: string, condition: () => boolean | Promise<boolean>, timeoutSecs: number): Promise<void> {
    const deadline = performance.now() + 1000 * timeoutSecs;
    while (!(await condition())) {
      const trouble = this.#end ?? (performance.now() > deadline && `ran for ${timeoutSecs} s`);
      if (trouble) {
        const tail = readFileSync(this.#logFile, "utf8").trimEnd().split("\n").slice(-LOG_TAIL_LINES).join("\n");
        throw new Error(`${this.#name} ${trouble} without ${awaited}. Its log ends:\n${tail}`);
      }
      await delay(POLL_MS);
    }
  }

  /** The most resident memory that the host itself has held, children excluded. */
  peakMegabytes(): number {
    return megabytesOf(String(this.#child.pid), "VmHWM");
  }

  /** What the host and its children hold now, apart from mapped files, which the system can take back. */
  ownMegabytes(): number {
    return this.#family().reduce((sum, pid) => sum + megabytesOf(pid, "RssAnon"), 0);
  }

  /** What the living threads of the host and its children have used. Unlike `stat`, it is not rounded to ticks. */
  cpuSecs(): number {
    const files = this.#family().flatMap((pid) =>
      readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}/schedstat`),
    );
    return files.reduce((sum, file) => sum + Number.parseInt(readFileSync(file, "utf8"), 10), 0) / 1e9;
  }

  childCount(): number {
    return this.#family().length - 1;
  }

  get hasSucceeded(): boolean {
    return this.#child.exitCode === 0;
  }

  /** Asks it to drain and stop. */
  interrupt(): void {
    this.#child.kill("SIGINT");
  }

  /** Its children follow, when their input ends. */
  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#ended;
  }

  #family(): string[] {
    const pid = String(this.#child.pid);
    return [pid, ...readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean)];
  }
}

/** 0 for a process that has just ended. */
function megabytesOf(pid: string, field: string): number {
  try {
    const kilobytes = new RegExp(`^${field}:\\s*(\\d+) kB`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return (Number(kilobytes ?? 0) * 1024) / 1e6;
  } catch {
    return 0;
  }
}
