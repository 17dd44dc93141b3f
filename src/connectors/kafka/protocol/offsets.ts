import { groupBy } from "../../shared/chunks.ts";
import { byTopic, partitionName, type TopicPartition } from "./client.ts";
import type { Cluster } from "./cluster.ts";

const READ_COMMITTED = 1;
const TIMESTAMPS = { latest: -1, earliest: -2 } as const;

/** A place in a log: one of its ends, or the first record at or after a time in epoch milliseconds. */
export type LogPoint = keyof typeof TIMESTAMPS | number;

/** By `partitionName`. The latest offset stops short of any open transaction. */
export async function listOffsets(
  cluster: Cluster,
  places: readonly TopicPartition[],
  point: LogPoint,
): Promise<Map<string, number>> {
  const offsets = new Map<string, number>();
  // Asked first: it stands in where no record is that new, and so must not pass one that arrives meanwhile.
  const ends = typeof point === "number" ? await listOffsets(cluster, places, "latest") : undefined;
  const timestamp = BigInt(typeof point === "number" ? point : TIMESTAMPS[point]);
  const asked = [...groupBy(places, (place) => cluster.leaderOf(place))].map(async ([leader, led]) => {
    const wanted = byTopic(led).map(([name, each]) => ({
      name,
      partitions: each.map(({ partition }) => ({ partitionIndex: partition, currentLeaderEpoch: -1, timestamp })),
    }));
    const { api } = cluster.client.listOffsetsV6;
    const { topics } = await cluster.ask(leader, "control", (to) => api.async(to, -1, READ_COMMITTED, wanted));
    for (const { name: topic, partitions } of topics) {
      for (const { partitionIndex: partition, errorCode, offset } of partitions) {
        const name = partitionName({ topic, partition });
        cluster.check(errorCode, name);
        offsets.set(name, offset < 0 ? (ends?.get(name) as number) : Number(offset));
      }
    }
  });
  await Promise.all(asked);
  return offsets;
}
