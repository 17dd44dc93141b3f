import { rmSync } from "node:fs";
import { join } from "node:path";
import { isRunning, markOf, type ProcessMark, signalProcess } from "../../state/process-mark.ts";
import { BEAT_FILE, type Beat, type Orders, readBeat, readOrders, writeOrders } from "../../worker/orders.ts";
import { spawnWorker } from "../../worker/spawn-worker.ts";
import { readLocal, writeLocal } from "./local-file.ts";

const MARK_FILE = "process.json";

/** One worker, whether this supervisor started it or an earlier one did. */
export class WorkerProcess {
  readonly sinceMs = performance.now();
  orders: Orders;
  beat: Beat | undefined;
  /** When the beat was last seen to change, by our own steady clock. */
  heardMs = this.sinceMs;
  /** How it ended. Only its parent is told. */
  end: string | undefined;
  readonly #folder: string;
  /** Undefined if it ended, or failed to start, before we could look. */
  readonly #mark: ProcessMark | undefined;
  #isOurChild = false;

  static start(folder: string, orders: Orders, log: number, onEnd: () => void): WorkerProcess {
    rmSync(join(folder, BEAT_FILE), { force: true });
    writeOrders(folder, orders);
    const child = spawnWorker(folder, ["ignore", log, log]);
    const mark = child.pid === undefined ? undefined : markOf(child.pid);
    if (mark) writeLocal(join(folder, MARK_FILE), mark);
    const worker = new WorkerProcess(folder, orders, mark);
    const ended = (how: string) => {
      worker.end = how;
      onEnd();
    };
    worker.#isOurChild = true;
    child.once("exit", (status, signal) => ended(signal ? `was killed by ${signal}` : `exited with status ${status}`));
    child.once("error", ({ message }) => ended(`could not be started (${message})`));
    child.unref();
    return worker;
  }

  static adopt(folder: string): WorkerProcess | undefined {
    const mark = readLocal<ProcessMark>(join(folder, MARK_FILE));
    if (mark === undefined || !isRunning(mark)) return undefined;
    const orders = readOrders(folder);
    if (orders) return new WorkerProcess(folder, orders, mark);
    // It is of a Shamal whose orders we cannot write, and holds a port that we need.
    signalProcess(mark, "SIGKILL");
    return undefined;
  }

  private constructor(folder: string, orders: Orders, mark: ProcessMark | undefined) {
    this.#folder = folder;
    this.orders = orders;
    this.#mark = mark;
  }

  get pid(): number | undefined {
    return this.#mark?.pid;
  }

  get isRunning(): boolean {
    return this.#isOurChild ? this.end === undefined : this.#mark !== undefined && isRunning(this.#mark);
  }

  follow(orders: Orders): void {
    const changing = ({ roster, active, logLevels, log }: Orders) => JSON.stringify([roster, active, logLevels, log]);
    if (changing(orders) !== changing(this.orders)) writeOrders(this.#folder, orders);
    this.orders = orders;
  }

  /** Reads its beat, and says whether that is a new one. */
  listen(): boolean {
    const beat = readBeat(this.#folder);
    if (beat === undefined || beat.pid !== this.pid) return false;
    if (beat.timeMs === this.beat?.timeMs && beat.state === this.beat.state) return false;
    this.beat = beat;
    this.heardMs = performance.now();
    return true;
  }

  signal(signal: NodeJS.Signals): void {
    if (this.#mark) signalProcess(this.#mark, signal);
  }
}
