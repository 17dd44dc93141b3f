/** Wakes a loop that looks at the state anew each round. A ring while the loop is busy is kept for its next wait. */
export class Bell {
  #rung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#rung = true;
    this.#wake?.();
  };

  /** Runs `round` now, after each ring, and at least every `everyMs`, until an abort. */
  async repeat(round: () => Promise<void>, everyMs: number, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await round();
      await this.wait(everyMs, signal);
    }
  }

  /** Resolves on a ring, after `timeoutMs`, or on an abort. */
  async wait(timeoutMs: number, signal: AbortSignal): Promise<void> {
    if (!this.#rung && !signal.aborted) {
      const timer = setTimeout(this.ring, timeoutMs);
      signal.addEventListener("abort", this.ring);
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      clearTimeout(timer);
      signal.removeEventListener("abort", this.ring);
    }
    this.#rung = false;
  }
}
