import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { within } from "../engine/clock.ts";
import { LOG_LEVELS, type LogRecord, type LogSink } from "../engine/log.ts";
import { type Beat, readBeat } from "../worker/orders.ts";
import { signalChild } from "../worker/signals.ts";
import { spawnWorker } from "../worker/spawn-worker.ts";
import { systemClock } from "../worker/system-clock.ts";

/** Its tasks are closed by then, so this is long. */
const EXIT_MS = 5000;

/** One process of a local run's worker, with its log joined to the run's. */
export class WorkerProcess {
  /** Completes the sentence "The worker ...". */
  readonly ended: Promise<string>;
  readonly #folder: string;
  readonly #child: ChildProcess;

  constructor(folder: string, log: LogSink) {
    this.#folder = folder;
    this.#child = spawnWorker(folder, ["pipe", "inherit", "pipe"]);
    createInterface({ input: this.#child.stderr as Readable }).on("line", (line) => line && log(recordOf(line)));
    // Not `close`, which would wait for whatever the user's code has spawned onto the same stderr.
    const drained = once(this.#child.stderr as Readable, "end").catch(() => {});
    this.ended = once(this.#child, "exit").then(
      async ([code, signal]) => {
        await within(systemClock, 100, drained);
        return signal ? `was killed by ${signal}` : `exited with code ${code}`;
      },
      ({ code }) => `could not be started (${code})`,
    );
  }

  get beat(): Beat | undefined {
    const beat = readBeat(this.#folder);
    return beat?.pid === this.#child.pid ? beat : undefined;
  }

  async stop(): Promise<void> {
    signalChild(this.#child, "SIGTERM");
    if (!(await within(systemClock, EXIT_MS, this.ended))) this.#child.kill("SIGKILL");
    await this.ended;
  }
}

/** The runtime's own last words, for one, are not JSON. */
function recordOf(line: string): LogRecord {
  try {
    const { time: _, ...record } = JSON.parse(line);
    if (LOG_LEVELS.includes(record.level) && typeof record.message === "string") return record;
  } catch {
    // Said as it is.
  }
  return { level: "warn", message: line, source: "stderr" };
}
