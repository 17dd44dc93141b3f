import { type PartitionLag, partitionLagsIn } from "../../connectors/kafka/reading/lag-gauges.ts";
import type { TaskFigures } from "../../engine/insight/figures.ts";

/** The lag of each Kafka spout, by its id, its topics and their partitions. */
export function lagPage(tasks: readonly TaskFigures[]) {
  const spouts = new Set(tasks.filter(({ role }) => role === "spout").map(({ component }) => component));
  const entries = [...spouts].flatMap((spoutId) => {
    const lags = tasks.flatMap(({ component, metrics }) => (component === spoutId ? partitionLagsIn(metrics) : []));
    return lags.length === 0 ? [] : [[spoutId, { spoutId, spoutType: "KAFKA", spoutLagResult: byTopic(lags) }]];
  });
  return Object.fromEntries(entries);
}

/** A task keeps the gauges of a partition that has passed to another, so the furthest offsets win. */
function byTopic(lags: readonly PartitionLag[]) {
  const rising = lags.toSorted((a, b) => a.end - b.end || b.lag - a.lag);
  const partitionsOf = (topic: string) =>
    rising
      .filter((each) => each.topic === topic)
      .map(({ partition, end, lag }) => [partition, { consumerCommittedOffset: end - lag, logHeadOffset: end, lag }]);
  const topics = new Set(lags.map(({ topic }) => topic));
  return Object.fromEntries([...topics].map((topic) => [topic, Object.fromEntries(partitionsOf(topic))]));
}
