import type { Clock } from "../engine/clock.ts";

const VIGIL_MS = 0.06;

/** Keeps the event loop from sleeping for a moment, since waking it takes longer than a child's next emit does. */
export class Vigil {
  readonly #clock: Clock;
  #untilMs: number | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  renew(): void {
    if (this.#untilMs === undefined) this.#clock.defer(this.#watch);
    this.#untilMs = this.#clock.now() + VIGIL_MS;
  }

  readonly #watch = (): void => {
    if (this.#clock.now() < (this.#untilMs as number)) this.#clock.defer(this.#watch);
    else this.#untilMs = undefined;
  };
}
