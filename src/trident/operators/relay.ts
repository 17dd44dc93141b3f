import type { Clock } from "../../engine/clock.ts";
import { Queue } from "../../engine/queue.ts";
import type { Rows } from "./operator.ts";

const SLICE_MS = 1;
const MAX_WAITING_CHUNKS = 64;

/**
 * Hands chunks on in order, and yields to I/O about every millisecond. An emitter that never waits would otherwise
 * hold the thread for a whole batch, and with it every step of the commit before.
 */
export class Relay {
  readonly #clock: Clock;
  readonly #take: (rows: Rows) => void;
  readonly #waiting = new Queue<Rows>();
  #running: Promise<void> | undefined;

  constructor(clock: Clock, take: (rows: Rows) => void) {
    this.#clock = clock;
    this.#take = take;
  }

  push(rows: Rows): void {
    this.#waiting.push(rows);
    if (this.#waiting.size > MAX_WAITING_CHUNKS) this.#take(this.#waiting.shift() as Rows);
    this.#running ??= this.#run();
  }

  async drained(): Promise<void> {
    await this.#running;
  }

  async #run(): Promise<void> {
    while (this.#waiting.size > 0) {
      await new Promise<void>((resolve) => this.#clock.defer(resolve));
      const endMs = this.#clock.now() + SLICE_MS;
      do this.#take(this.#waiting.shift() as Rows);
      while (this.#waiting.size > 0 && this.#clock.now() < endMs);
    }
    this.#running = undefined;
  }
}
