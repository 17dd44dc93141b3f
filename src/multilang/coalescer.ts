import type { Cancel, Clock } from "../engine/clock.ts";

const GATHER_MS = 3;
/** A child with fewer messages to work through may be what somebody is waiting for. */
const MIN_BACKLOG = 8;

/** Stops something from flowing, and lets it flow again. */
export interface Valve {
  close(): void;
  open(): void;
}

/**
 * A plain child writes each message by itself, and waking a process for each costs more than the message does.
 * So while the child has a backlog, which makes it the one to wait for anyway, its output is left to gather.
 */
export class Coalescer {
  readonly #clock: Clock;
  readonly #valve: Valve;
  #cancelOpening: Cancel | undefined;

  constructor(clock: Clock, valve: Valve) {
    this.#clock = clock;
    this.#valve = valve;
  }

  /** Called after a run of the child's messages. */
  update(backlog: number): void {
    if (backlog < MIN_BACKLOG) {
      this.open();
    } else if (this.#cancelOpening === undefined) {
      this.#valve.close();
      this.#cancelOpening = this.#clock.after(GATHER_MS, this.open);
    }
  }

  readonly open = (): void => {
    if (this.#cancelOpening === undefined) return;
    this.#cancelOpening();
    this.#cancelOpening = undefined;
    this.#valve.open();
  };
}
