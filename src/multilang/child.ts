import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import process from "node:process";
import { type Clock, within } from "../engine/clock.ts";
import { findProgram, type Launch } from "./launch.ts";
import type { Nursery } from "./nursery.ts";
import { type OutputListener, type Piped, preparePipes } from "./pipes.ts";

/** How long a child has to leave after SIGTERM. */
const GRACE_MS = 1500;
/** A descendant that left the process group can hold the pipes open for ever. */
const LAST_OUTPUT_MS = 500;

export interface Listener extends OutputListener {
  /** Otherwise a child that closes its stdout is of no more use, and is ended. */
  readonly mayCloseStdout?: boolean;
}

/** One child process, leading a group of its own: Ctrl-C does not reach it, and its descendants end with it. */
export class Child {
  readonly pidDir: string;
  /** Resolves with how it ended, completing "The child ...", once its group is gone and its output is read. */
  readonly ended: Promise<string>;
  readonly #piped: Piped;
  readonly #clock: Clock;
  #exited = false;

  static async start(launch: Launch, nursery: Nursery, clock: Clock, listener: Listener): Promise<Child> {
    const { folder, reaper } = nursery.admit();
    const spawn = await preparePipes(folder);
    const { command, cwd, env } = launch;
    const piped = spawn(findProgram(launch) ?? "", command.slice(1), { cwd, env, detached: true }, listener);
    const { pid } = piped.process;
    if (pid !== undefined) reaper.add(pid);
    return new Child(piped, folder, clock, listener, () => pid !== undefined && reaper.remove(pid));
  }

  private constructor(piped: Piped, pidDir: string, clock: Clock, listener: Listener, onGone: () => void) {
    this.#piped = piped;
    this.pidDir = pidDir;
    this.#clock = clock;
    this.ended = this.#watch(listener, onGone);
  }

  get pid(): number | undefined {
    return this.#piped.process.pid;
  }

  /** Bytes written that the pipe has not taken yet. */
  get unwritten(): number {
    return this.#piped.stdin.writableLength;
  }

  /** `ended`, with its pid in `pids` until then. */
  listedIn(pids: Set<number> | undefined): Promise<string> {
    const { pid } = this;
    if (pid === undefined || pids === undefined) return this.ended;
    pids.add(pid);
    return this.ended.finally(() => pids.delete(pid));
  }

  write(data: string | Uint8Array): void {
    if (this.#piped.stdin.writable) this.#piped.write(data);
  }

  endInput(): void {
    this.#piped.stdin.end();
  }

  pauseOutput(): void {
    if (!this.#exited) this.#piped.stdout.pause();
  }

  resumeOutput(): void {
    this.#piped.stdout.resume();
  }

  /** Closes its input, which lets a script finish and flush its files, and then insists. False if it had to. */
  async stop(graceMs: number): Promise<boolean> {
    this.endInput();
    if (await within(this.#clock, graceMs, this.ended)) return true;
    this.#signal("SIGTERM");
    if (!(await within(this.#clock, GRACE_MS, this.ended))) await this.kill();
    return false;
  }

  async kill(): Promise<void> {
    this.#signal("SIGKILL");
    await this.ended;
  }

  async #watch({ mayCloseStdout }: Listener, onGone: () => void): Promise<string> {
    const { process: child, stdin, stdout, stderr } = this.#piped;
    // A broken pipe only means that the child has gone, and its exit says more.
    for (const stream of [stdin, stdout, stderr]) stream?.on("error", () => {});
    const [stdoutClosed, stderrClosed] = [stdout, stderr].map(
      (stream) => new Promise((resolve) => stream?.once("close", resolve)),
    );
    const exit = new Promise<string>((resolve) => {
      child.once("exit", (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`));
      child.on("error", (error) => resolve(`cannot start: ${error.message}`));
    });
    await (mayCloseStdout ? exit : Promise.race([exit, stdoutClosed]));
    const how = (await within(this.#clock, 2 * GRACE_MS, exit)) ? await exit : "closed its stdout";
    this.#signal("SIGKILL");
    await exit;
    if (!mayCloseStdout || !how.startsWith("exited")) await this.#killSession();
    this.#exited = true;
    onGone();
    stdout?.resume();
    const outputRead = Promise.all([stdoutClosed, stderrClosed]);
    // The first wait may have been used up by a blocked event loop.
    if (!(await within(this.#clock, 1, outputRead))) await within(this.#clock, LAST_OUTPUT_MS, outputRead);
    for (const stream of [stdin, stdout, stderr]) stream?.destroy();
    await rm(this.pidDir, { recursive: true, force: true });
    return how;
  }

  /** `timeout` and shells with job control put their children in groups of their own. Without pkill, those live on. */
  async #killSession(): Promise<void> {
    if (this.pid !== undefined)
      await new Promise((resolve) => execFile("pkill", ["-KILL", "-s", `${this.pid}`], resolve));
  }

  #signal(signal: NodeJS.Signals): void {
    if (this.#exited || this.pid === undefined) return;
    try {
      process.kill(-this.pid, signal);
    } catch {
      // The group has no member left.
    }
  }
}
