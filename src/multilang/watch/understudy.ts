import { type Clock, sleep } from "../../engine/clock.ts";
import type { HostContext } from "../../engine/hosting.ts";

const POLL_MS = 2;

/** A task whose child can be replaced while it runs. */
export interface Swappable {
  /** Rejects, leaving the old child at work, if the new one does not get through its start. */
  swap(): Promise<void>;
}

/** A child that starts beside the one at work. Until it is promoted, its crash is no concern of the task. */
export class Understudy<Instance> {
  readonly instance: Instance;
  #promoted = false;
  #onFailure: ((error: unknown) => void) | undefined;
  #failure: { readonly error: unknown } | undefined;
  readonly #context: HostContext;

  constructor(context: HostContext, create: (context: HostContext) => Instance) {
    this.#context = context;
    const crash = (error: unknown, cured?: boolean) => {
      if (this.#promoted) return context.crash(error, cured);
      this.#failure = { error };
      this.#onFailure?.(error);
    };
    this.instance = create({ ...context, crash });
  }

  /** Resolves when `started` does or the task has ended, and rejects if the child ends first. */
  audition(started: Promise<void>): Promise<void> {
    const { signal } = this.#context;
    const over = new AbortController();
    return new Promise<void>((resolve, reject) => {
      this.#onFailure = reject;
      signal.addEventListener("abort", () => resolve(), { signal: over.signal });
      started.then(resolve, reject);
    }).finally(() => over.abort());
  }

  promote(): void {
    this.#promoted = true;
    if (this.#failure) this.#context.crash(this.#failure.error);
  }
}

export async function until(clock: Clock, condition: () => boolean): Promise<void> {
  while (!condition()) await sleep(clock, POLL_MS);
}
