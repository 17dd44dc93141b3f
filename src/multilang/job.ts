import type { Buffer } from "node:buffer";
import type { Clock } from "../engine/clock.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { Child } from "./child.ts";
import type { ChildEnd } from "./child-error.ts";
import { fixForOutput, inspectLaunch, type Trouble } from "./diagnosis.ts";
import type { Launch } from "./launch.ts";
import { LineSplitter } from "./line-splitter.ts";
import type { Nursery } from "./nursery.ts";
import { PrintedOutput } from "./printed-output.ts";

export const SUCCESS = "exited with code 0";

export interface JobOptions {
  readonly launch: Launch;
  readonly nursery: Nursery;
  readonly clock: Clock;
  readonly log: TaskLog;
  readonly pids?: Set<number>;
  /** Aborting it ends the program. */
  readonly signal: AbortSignal;
}

/** A program that speaks no protocol: it is given its whole input, and runs to its end. Its stderr is logged. */
export class Job {
  readonly ended: Promise<ChildEnd>;
  readonly #options: JobOptions;
  #child: Child | undefined;
  #trouble: Trouble | undefined;

  /** Without `onOutput`, stdout is logged too. Each chunk is valid only during the call. */
  constructor(options: JobOptions, input: string, onOutput?: (chunk: Buffer) => void) {
    this.#options = options;
    this.ended = this.#run(input, onOutput);
  }

  pause(): void {
    this.#child?.pauseOutput();
  }

  resume(): void {
    this.#child?.resumeOutput();
  }

  dismiss(trouble: Trouble): void {
    this.#trouble ??= trouble;
    void this.#child?.kill();
  }

  async #run(input: string, onOutput: ((chunk: Buffer) => void) | undefined): Promise<ChildEnd> {
    const { launch, log, clock, signal } = this.#options;
    const printed = new PrintedOutput(log, clock);
    const stdout = new LineSplitter((line) => printed.line("stdout", line));
    const stderr = new LineSplitter((line) => printed.line("stderr", line));
    const stop = () => this.dismiss({ cause: "was stopped" });
    signal.addEventListener("abort", stop);
    const trouble =
      inspectLaunch(launch) ??
      (await this.#spawn(input, onOutput ?? stdout.push.bind(stdout), stderr.push.bind(stderr)));
    signal.removeEventListener("abort", stop);
    stdout.end();
    stderr.end();
    printed.reportDropped();
    const { tail } = printed;
    return { fix: fixForOutput(tail.join("\n")), ...trouble, launch, started: true, lastError: undefined, tail };
  }

  async #spawn(input: string, stdout: (chunk: Buffer) => void, stderr: (chunk: Buffer) => void): Promise<Trouble> {
    const { launch, nursery, clock, signal } = this.#options;
    try {
      this.#child = await Child.start(launch, nursery, clock, { stdout, stderr, mayCloseStdout: true });
    } catch (error) {
      return { cause: `cannot start: ${(error as Error).message}` };
    }
    if (this.#trouble || signal.aborted) void this.#child.kill();
    if (input !== "") this.#child.write(input);
    this.#child.endInput();
    const cause = await this.#child.listedIn(this.#options.pids);
    return this.#trouble ?? { cause };
  }
}
