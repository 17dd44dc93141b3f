// A spout's lag in each partition travels as two gauges, named as Storm's Kafka spout names them.
import type { UserMetric } from "../../../engine/insight/figures.ts";

const LAG = /^(.+)\/partition_(\d+)\/spoutLag$/;

export interface PartitionLag {
  readonly topic: string;
  readonly partition: number;
  /** The offset that the next record will have. */
  readonly end: number;
  /** How many offsets before `end` have yet to be acked. */
  readonly lag: number;
}

export function gaugesOf({ topic, partition, end, lag }: PartitionLag): [name: string, value: number][] {
  return [
    [endGauge(topic, partition), end],
    [`${topic}/partition_${partition}/spoutLag`, lag],
  ];
}

export function partitionLagsIn(metrics: readonly UserMetric[]): PartitionLag[] {
  const gauges = new Map(metrics.flatMap(({ kind, name, value }) => (kind === "gauge" ? [[name, value]] : [])));
  return [...gauges].flatMap(([name, lag]) => {
    const [, topic, digits] = LAG.exec(name) ?? [];
    const end = topic === undefined ? undefined : gauges.get(endGauge(topic, Number(digits)));
    return topic === undefined || end === undefined ? [] : [{ topic, partition: Number(digits), end, lag }];
  });
}

function endGauge(topic: string, partition: number): string {
  return `${topic}/partition_${partition}/latestTimeOffset`;
}
