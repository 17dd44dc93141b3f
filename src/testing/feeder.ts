import type { HostedSpoutCode, HostSpoutOutput } from "../engine/hosting.ts";
import { Queue } from "../engine/queue.ts";

/** A tuple that a test gave. It is its own message id. */
class Given {
  readonly values: unknown;
  readonly stream: string | undefined;
  replays = 0;

  constructor(values: unknown, stream: string | undefined) {
    this.values = values;
    this.stream = stream;
  }
}

/** Stands in for a spout, and emits what a test gives it, tracked. */
export class Feeder {
  readonly #waiting = new Queue<Given>();
  readonly #maxReplays: number;
  #out: HostSpoutOutput | undefined;

  constructor(maxReplays: number) {
    this.#maxReplays = maxReplays;
  }

  /** Nothing is waiting that the topology would take. */
  get idle(): boolean {
    return this.#waiting.size === 0 || this.#out?.credit === 0;
  }

  give(tuples: Iterable<unknown>, stream: string | undefined): void {
    for (const values of tuples) this.#waiting.push(new Given(values, stream));
  }

  /** Only the first task emits, so that the order is the test's. */
  readonly code: HostedSpoutCode = {
    role: "spout",
    create: (context) => ({
      open: (out) => {
        if (context.taskIndex === 0) this.#out = out;
      },
      next: (out) => {
        const given = context.taskIndex === 0 ? this.#waiting.shift() : undefined;
        try {
          if (given) out.emit(given.values as never, { id: given, stream: given.stream });
        } catch (error) {
          context.abort(error);
        }
      },
      fail: (id) => {
        const given = id as Given;
        if (given.replays++ < this.#maxReplays) this.#waiting.push(given);
      },
    }),
  };
}
