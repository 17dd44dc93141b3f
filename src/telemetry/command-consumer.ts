import type { Clock } from "../engine/clock.ts";
import { describeError } from "../engine/errors.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { Child } from "../multilang/child.ts";
import { childError } from "../multilang/child-error.ts";
import { inspectLaunch, type Trouble } from "../multilang/diagnosis.ts";
import { SUCCESS } from "../multilang/job.ts";
import type { Launch } from "../multilang/launch.ts";
import { LineSplitter } from "../multilang/line-splitter.ts";
import { Nursery } from "../multilang/nursery.ts";
import { PrintedOutput } from "../multilang/printed-output.ts";
import type { MetricFilter, MetricsReport } from "../topology/hooks.ts";
import type { Consumer } from "./consumer.ts";

const MAX_UNREAD_BYTES = 4 * 2 ** 20;
const STOP_GRACE_MS = 3000;

/** A program that reads reports as JSON lines. It is started for the first, and for the next whenever it has ended. */
export class CommandConsumer implements Consumer {
  readonly filter: MetricFilter;
  readonly #launch: Launch;
  readonly #clock: Clock;
  readonly #log: TaskLog;
  readonly #nursery = new Nursery();
  #child: Promise<Child | undefined> | undefined;
  #ended: Promise<void> | undefined;

  /** Throws if the command could never start, so that a mistake in it does not wait for the first period. */
  constructor(filter: MetricFilter, launch: Launch, clock: Clock, log: TaskLog) {
    this.filter = filter;
    this.#launch = launch;
    this.#clock = clock;
    this.#log = log;
    const trouble = inspectLaunch(launch);
    if (trouble) throw this.#error(trouble, []);
  }

  async take(report: MetricsReport): Promise<void> {
    this.#child ??= this.#start();
    const child = await this.#child;
    if (!child) this.#child = undefined;
    else if (child.unwritten < MAX_UNREAD_BYTES) child.write(`${JSON.stringify(report)}\n`);
    else this.#log.warnOnce("unread", "a metrics consumer does not read its stdin, so its reports are being dropped");
  }

  async close(): Promise<void> {
    await (await this.#child)?.stop(STOP_GRACE_MS);
    await this.#ended;
    await this.#nursery.close();
  }

  async #start(): Promise<Child | undefined> {
    const printed = new PrintedOutput(this.#log, this.#clock);
    const stdout = new LineSplitter((line) => printed.line("stdout", line));
    const stderr = new LineSplitter((line) => printed.line("stderr", line));
    const listener = { stdout: stdout.push.bind(stdout), stderr: stderr.push.bind(stderr), mayCloseStdout: true };
    const warn = (cause: string) => this.#log.warn(describeError(this.#error({ cause }, printed.tail)));
    try {
      const child = await Child.start(this.#launch, this.#nursery, this.#clock, listener);
      this.#ended = child.ended.then((cause) => {
        this.#child = undefined;
        stdout.end();
        stderr.end();
        printed.reportDropped();
        if (cause !== SUCCESS) warn(cause);
      });
      return child;
    } catch (error) {
      warn(`cannot start: ${(error as Error).message}`);
      return undefined;
    }
  }

  #error(trouble: Trouble, tail: readonly string[]): Error {
    const end = { ...trouble, launch: this.#launch, started: true, lastError: undefined, tail };
    return childError(end, [], "a metrics consumer");
  }
}
