import type { HostBoltOutput } from "../../engine/hosting.ts";

const MAX_CALLS = 32;

/** Counts the chunks that async steps of one task are working on. With too many, the task takes no more. */
export class Load {
  readonly #out: HostBoltOutput;
  readonly #waiting: (() => void)[] = [];
  #calls = 0;

  constructor(out: HostBoltOutput) {
    this.#out = out;
  }

  /** `call` must not reject. */
  add(call: Promise<void>): void {
    if (++this.#calls === MAX_CALLS) this.#out.accept(false);
    void call.then(() => {
      if (this.#calls-- !== MAX_CALLS) return;
      this.#out.accept(true);
      for (const resume of this.#waiting.splice(0)) resume();
    });
  }

  /** Resolves once there is room here, and in the queues downstream. */
  async ready(): Promise<void> {
    if (this.#calls >= MAX_CALLS) await new Promise<void>((resume) => this.#waiting.push(resume));
    await this.#out.ready();
  }
}
