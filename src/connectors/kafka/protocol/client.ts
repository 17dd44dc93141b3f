import type * as Kafka from "@platformatic/kafka";
import { groupBy } from "../../shared/chunks.ts";
import { loadPeer } from "../../shared/peer.ts";

/**
 * The client library. Only its lower layer is used: connections, SASL, compression and the codecs of requests. Its
 * consumer joins a group, which Storm's spout does not, and lets aborted records through.
 */
export type Client = typeof Kafka;

export function loadClient(): Promise<Client> {
  return loadPeer("@platformatic/kafka", () => import("@platformatic/kafka"));
}

export interface TopicPartition {
  readonly topic: string;
  readonly partition: number;
}

/** As Kafka's own tools write it, which is unique. */
export function partitionName({ topic, partition }: TopicPartition): string {
  return `${topic}-${partition}`;
}

export function placeOf(name: string): TopicPartition {
  const dash = name.lastIndexOf("-");
  return { topic: name.slice(0, dash), partition: Number(name.slice(dash + 1)) };
}

/** Requests list partitions under their topics. */
export function byTopic<T extends TopicPartition>(items: Iterable<T>): [topic: string, items: T[]][] {
  return [...groupBy(items, ({ topic }) => topic)];
}
