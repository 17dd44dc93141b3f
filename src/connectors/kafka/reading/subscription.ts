import { ExplainedError } from "../../../engine/errors.ts";
import { nearest } from "../../../topology/suggest.ts";
import type { ReadSettings } from "../options.ts";
import type { TopicPartition } from "../protocol/client.ts";
import type { Cluster } from "../protocol/cluster.ts";

/** Finds the partitions that a spout is to read. */
export class Subscription {
  readonly #cluster: Cluster;
  readonly #settings: Pick<ReadSettings, "topics" | "pattern" | "follow">;
  #lastLack: string | undefined;

  constructor(cluster: Cluster, settings: Pick<ReadSettings, "topics" | "pattern" | "follow">) {
    this.#cluster = cluster;
    this.#settings = settings;
  }

  /** In the same order for every task. A topic that is missing is waited for, unless the input is to end. */
  async partitions(): Promise<TopicPartition[]> {
    const { topics, pattern, follow } = this.#settings;
    const found = (await this.#cluster.describe(topics ?? null)).filter((name) => pattern?.test(name) ?? true);
    const missing = topics?.find((name) => !found.includes(name));
    const lack = found.length > 0 && missing === undefined ? undefined : (missing ?? "");
    if (lack !== undefined && lack !== this.#lastLack) {
      const text = await this.#describeLack(missing);
      if (!follow) throw new ExplainedError(text);
      this.#cluster.owner.log.warn(`${text}. Waiting for it`);
    }
    this.#lastLack = lack;
    return found.flatMap((topic) => this.#cluster.leadersOf(topic).map((_, partition) => ({ topic, partition })));
  }

  async #describeLack(topic: string | undefined): Promise<string> {
    if (topic === undefined) return 'no topic matches "pattern"';
    const likely = nearest(topic, await this.#cluster.describe(null));
    return `there is no topic "${topic}"${likely && likely !== topic ? `, though there is "${likely}"` : ""}`;
  }
}
