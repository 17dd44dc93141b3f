/** A token bucket for log output that something else controls, which counts what it turns away. */
export class LogBudget {
  readonly #burst: number;
  readonly #perMs: number;
  #tokens: number;
  #refilledMs = 0;
  #dropped = 0;

  constructor(burst: number, perSec: number) {
    this.#burst = this.#tokens = burst;
    this.#perMs = perSec / 1000;
  }

  spend(cost: number, now: number): boolean {
    this.#tokens = Math.min(this.#burst, this.#tokens + (now - this.#refilledMs) * this.#perMs);
    this.#refilledMs = now;
    const affordable = this.#tokens >= cost;
    if (affordable) this.#tokens -= cost;
    else this.#dropped++;
    return affordable;
  }

  /** How many were turned away since the last call. */
  takeDropped(): number {
    const dropped = this.#dropped;
    this.#dropped = 0;
    return dropped;
  }
}
