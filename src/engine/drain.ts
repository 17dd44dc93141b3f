import { subprocessTimeoutSecs } from "../topology/settings.ts";
import { type Clock, sleep } from "./clock.ts";
import { SpoutTask } from "./spout-task.ts";
import type { Task } from "./task.ts";

const POLL_MS = 2;
/** Lets the trees that time out as the wait for them ends be failed to their spouts. */
const TIMEOUT_MARGIN_MS = 500;
const LONG_CALL = "the spouts have finished, and the run waits for an async call of this task to end";

/** Brings tasks to rest and closes them, losing nothing that can still be processed. */
export class Drain {
  readonly #components: readonly (readonly Task[])[];
  readonly #tasks: readonly Task[];
  readonly #spouts: readonly SpoutTask[];
  readonly #clock: Clock;
  readonly #abandoned: () => boolean;
  readonly #timeoutMs: number;
  /** A hung child is replaced within its own timeout. Only after that is stillness a hang in native code. */
  readonly #stallMs: number;
  readonly #holders = new Map<Task, { verdicts: number; sinceMs: number }>();
  #stillMs = 0;

  /** `components` are in graph order. Once `abandoned`, nothing more is waited for. */
  constructor(components: readonly (readonly Task[])[], clock: Clock, abandoned: () => boolean) {
    this.#components = components;
    this.#tasks = components.flat();
    this.#spouts = this.#tasks.filter((task) => task instanceof SpoutTask);
    this.#clock = clock;
    this.#abandoned = abandoned;
    const settings = this.#tasks.map((task) => task.settings);
    this.#timeoutMs = 1000 * Math.max(...settings.map((each) => each["topology.message.timeout.secs"]));
    this.#stallMs = Math.max(this.#timeoutMs, 1000 * Math.max(...settings.map(subprocessTimeoutSecs))) + 2000;
  }

  /** After the spouts have finished: waits for all the work that they caused, however long, or for `interrupted`. */
  async runOut(interrupted: () => boolean): Promise<void> {
    const bounded = this.#spouts.filter(({ settings }) => settings["topology.enable.message.timeouts"]);
    const done = () => interrupted() || (bounded.every(hasNothingPending) && this.#idle);
    await this.#until(done);
    while (!this.#abandoned() && !done() && this.#tasks.some((task) => task.awaiting)) {
      for (const { awaiting, log } of this.#tasks) if (awaiting) log.warnOnce("long call", LONG_CALL);
      this.#stillMs = 0;
      await this.#until(done);
    }
  }

  async stop(): Promise<void> {
    for (const spout of this.#spouts) spout.deactivate();
    // Replays, cycles and ticks could go on for ever, so they get one message timeout.
    let cutOff = false;
    const cancel = this.#clock.after(this.#timeoutMs + TIMEOUT_MARGIN_MS, () => {
      cutOff = true;
      for (const task of this.#tasks) task.cutOff();
    });
    await this.#until(() => this.#idle && (cutOff || (this.#spouts.every(hasNothingPending) && !this.#lingering)));
    cancel();
    for (const task of this.#tasks) task.cutOff();
    for (const tasks of this.#components) {
      await Promise.all(tasks.map((task) => task.stop()));
      await this.#until(() => this.#idle);
    }
  }

  get #idle(): boolean {
    return this.#tasks.every((task) => task.idle);
  }

  /** A batching bolt may hold untracked tuples until its next tick. Each task is waited for since its last verdict. */
  get #lingering(): boolean {
    const now = this.#clock.now();
    let lingering = false;
    for (const task of this.#tasks) {
      const verdicts = task.counters.acked + task.counters.failed;
      const known = this.#holders.get(task);
      const holding = known?.verdicts === verdicts ? known : { verdicts, sinceMs: now };
      if (task.lingerMs === 0) this.#holders.delete(task);
      else this.#holders.set(task, holding);
      lingering ||= now - holding.sinceMs < task.lingerMs;
    }
    return lingering;
  }

  async #until(condition: () => boolean): Promise<void> {
    while (!this.#abandoned() && !condition() && this.#stillMs < this.#stallMs) {
      const [beforeMs, progress] = [this.#clock.now(), this.#progress];
      await sleep(this.#clock, this.#stillMs > 1000 ? 10 * POLL_MS : POLL_MS);
      const loading = this.#tasks.some((task) => task.state === "starting" && !task.idle);
      if (this.#progress !== progress) this.#stillMs = 0;
      else if (!loading) this.#stillMs += this.#clock.now() - beforeMs;
    }
  }

  get #progress(): number {
    return this.#tasks.reduce((sum, { counters }) => sum + counters.executed + counters.acked + counters.failed, 0);
  }
}

function hasNothingPending(spout: SpoutTask): boolean {
  return spout.ledger.pending === 0;
}
