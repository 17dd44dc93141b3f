import { type Clock, sleep } from "../../engine/clock.ts";
import type { HostContext } from "../../engine/hosting.ts";

const POLL_MS = 2;

/** A task whose child can be replaced while it runs. */
export interface Swappable {
  /** Rejects, leaving the old child at work, unless the new one gets through its start before it is `outdated`. */
  swap(outdated: AbortSignal): Promise<void>;
}

/** A child that starts beside the one at work. Until it is promoted, its crash or `abort` is no concern of the run. */
export class Understudy<Instance> {
  readonly instance: Instance;
  #promoted = false;
  #onFailure: ((error: unknown) => void) | undefined;
  #reportFailure: (() => void) | undefined;
  readonly #context: HostContext;

  constructor(context: HostContext, create: (context: HostContext) => Instance) {
    this.#context = context;
    this.instance = create({
      ...context,
      crash: (error, cured) => this.#failed(error, () => context.crash(error, cured)),
      abort: (error) => this.#failed(error, () => context.abort(error)),
    });
  }

  /** Resolves when `started` does or the task has ended. If the child fails or is `outdated` first, dismisses it and rejects. */
  async audition(started: Promise<void>, outdated: AbortSignal, dismiss: () => Promise<void>): Promise<void> {
    const over = new AbortController();
    try {
      await new Promise<void>((resolve, reject) => {
        this.#onFailure = reject;
        this.#context.signal.addEventListener("abort", () => resolve(), { signal: over.signal });
        outdated.addEventListener("abort", () => reject(outdated.reason), { signal: over.signal });
        started.then(resolve, reject);
      });
    } catch (error) {
      await dismiss();
      throw error;
    } finally {
      over.abort();
    }
  }

  promote(): void {
    this.#promoted = true;
    this.#reportFailure?.();
  }

  #failed(error: unknown, report: () => void): void {
    if (this.#promoted) {
      report();
      return;
    }
    this.#reportFailure ??= report;
    this.#onFailure?.(error);
  }
}

export async function until(clock: Clock, condition: () => boolean): Promise<void> {
  while (!condition()) await sleep(clock, POLL_MS);
}
