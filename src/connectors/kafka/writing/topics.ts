import { ExplainedError } from "../../../engine/errors.ts";
import type { Cluster } from "../protocol/cluster.ts";
import { KafkaFault } from "../protocol/faults.ts";

/** How soon new partitions get records. */
const MAX_AGE_MS = 30_000;
/** How long a broker has to create a topic that a tuple names. */
const CREATION_MS = 5000;

/** Keeps what a producer knows of its topics fresh. */
export class Topics {
  readonly #cluster: Cluster;
  readonly #main: string | undefined;
  /** What has been asked since `#sinceMs`, with the error of each topic that cannot be written. */
  readonly #asked = new Map<string, Error | undefined>();
  #sinceMs = performance.now();

  /** `main` is waited for. Another topic came from a tuple, and must not hold the rest up. */
  constructor(cluster: Cluster, main: string | undefined) {
    this.#cluster = cluster;
    this.#main = main;
  }

  /** Gives, by topic, why it cannot be written. */
  async learn(names: readonly string[]): Promise<ReadonlyMap<string, Error | undefined>> {
    if (performance.now() - this.#sinceMs > MAX_AGE_MS) {
      this.#asked.clear();
      this.#sinceMs = performance.now();
    }
    const isKnown = (name: string) => this.#asked.get(name) ?? (this.#asked.has(name) && this.#exists(name));
    const unknown = names.filter((name) => !isKnown(name));
    await Promise.all(unknown.map(async (name) => this.#asked.set(name, await this.#ask(name))));
    return this.#asked;
  }

  #exists(name: string): boolean {
    return this.#cluster.leadersOf(name).length > 0;
  }

  #ask(name: string): Promise<Error | undefined> {
    let missingSinceMs: number | undefined;
    return this.#cluster.retrying("write to Kafka", async () => {
      try {
        await this.#cluster.describe([name], true);
      } catch (error) {
        if (name === this.#main || !(error instanceof KafkaFault) || !error.id || error.isTransient) throw error;
        return new ExplainedError(`Kafka refused it: ${error.message}`);
      }
      if (this.#exists(name)) return undefined;
      missingSinceMs ??= performance.now();
      const message = `there is no topic "${name}"`;
      if (name === this.#main || performance.now() - missingSinceMs < CREATION_MS) throw new KafkaFault(message, true);
      return new ExplainedError(message);
    });
  }
}
