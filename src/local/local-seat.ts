import { sleep } from "../engine/clock.ts";
import type { Ending } from "../engine/ending.ts";
import { TaskError } from "../engine/errors.ts";
import type { LogSink } from "../engine/log.ts";
import type { Seat } from "../transport/roster.ts";
import { systemClock } from "../worker/system-clock.ts";
import { WorkerProcess } from "./worker-process.ts";

const POLL_MS = 10;
const [FIRST_BACKOFF_MS, MAX_BACKOFF_MS] = [50, 5000];
/** A worker that has run for this long starts its backoff afresh. */
const STEADY_MS = 10_000;

export interface LocalSeatOptions {
  readonly name: string;
  readonly tasks: readonly number[];
  readonly folder: string;
  readonly log: LogSink;
  readonly ending: Ending;
  /** Must write every seat's orders anew. */
  onChange(): void;
  onDeath(): void;
}

/** Keeps a process in one seat of a local run. */
export class LocalSeat {
  seat: Seat;
  readonly #options: LocalSeatOptions;
  #process: WorkerProcess | undefined;
  #isDismissed = false;

  constructor(options: LocalSeatOptions) {
    this.#options = options;
    this.seat = { tasks: options.tasks, epoch: 0 };
  }

  async keep(): Promise<void> {
    const { name, log, ending, onChange, onDeath } = this.#options;
    for (let backoffMs = FIRST_BACKOFF_MS; !this.#isDismissed; backoffMs = Math.min(2 * backoffMs, MAX_BACKOFF_MS)) {
      const startedMs = systemClock.now();
      const process = new WorkerProcess(this.#options.folder, log);
      this.#process = process;
      const how = await this.#follow(process);
      if (this.#isDismissed) return;
      // One that fails by itself before it listens will do so again.
      if (!this.seat.address && (this.seat.epoch === 0 || process.beat?.state === "failed")) {
        const reason = process.beat?.errors.at(-1)?.message ?? `it ${how}`;
        return ending.abort(new TaskError(`${name} could not start: ${reason}`));
      }
      if (systemClock.now() - startedMs > STEADY_MS) backoffMs = FIRST_BACKOFF_MS;
      log({ level: "error", message: `${name} ${how}; restarting in ${backoffMs} ms` });
      this.seat = { tasks: this.seat.tasks, epoch: this.seat.epoch + 1 };
      onDeath();
      onChange();
      await sleep(systemClock, backoffMs);
    }
  }

  async dismiss(): Promise<void> {
    this.#isDismissed = true;
    await this.#process?.stop();
  }

  /** Publishes the process's port once it has one, and resolves when it has ended. */
  async #follow(process: WorkerProcess): Promise<string> {
    for (;;) {
      const how = await Promise.race([process.ended, sleep(systemClock, POLL_MS)]);
      if (how) return how;
      const { port = 0, pid } = process.beat ?? {};
      if (port === 0) continue;
      this.seat = { ...this.seat, address: { host: LOOPBACK, port } };
      this.#options.log({
        level: "debug",
        message: `${this.#options.name} is process ${pid}, with tasks [${this.seat.tasks}]`,
      });
      this.#options.onChange();
      return process.ended;
    }
  }
}

export const LOOPBACK = "127.0.0.1";
