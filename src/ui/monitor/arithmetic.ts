import type { TaskCounts, TaskFigures, UserMetric } from "../../engine/insight/figures.ts";
import type { Distribution } from "../../engine/insight/histogram.ts";

const COUNTS = [
  ...(["emitted", "transferred", "executed", "acked", "failed", "timedOut", "restarts"] as const),
  ...(["busyMs", "threadMs", "behindMs", "blockedMs"] as const),
];
const EMPTY: Distribution = { counts: [], sum: 0 };
const ZERO = {
  ...Object.fromEntries(COUNTS.map((key) => [key, 0])),
  ...{ latency: EMPTY, executeLatency: EMPTY },
} as TaskCounts;

export function sumOf(all: readonly TaskCounts[]): TaskCounts {
  return all.reduce((sum, each) => countsOf(each, sum, 1), ZERO);
}

/** `now`, with the counts of `other` added or taken away. Both are of one task. */
export function combined(now: TaskFigures, other: TaskFigures | undefined, sign: 1 | -1): TaskFigures {
  if (other === undefined) return now;
  return {
    ...now,
    ...countsOf(now, other, sign),
    outputs: now.outputs.map(({ stream, emitted, transferred }, index) => ({
      stream,
      emitted: emitted + sign * (other.outputs[index]?.emitted ?? 0),
      transferred: transferred + sign * (other.outputs[index]?.transferred ?? 0),
    })),
    inputs: now.inputs.map((input, index) => ({
      ...input,
      executed: input.executed + sign * (other.inputs[index]?.executed ?? 0),
    })),
    metrics: sign === 1 ? addMetrics(now.metrics, other.metrics) : now.metrics,
  };
}

function countsOf(a: TaskCounts, b: TaskCounts, sign: number): TaskCounts {
  return {
    ...(Object.fromEntries(COUNTS.map((key) => [key, a[key] + sign * b[key]])) as Record<
      (typeof COUNTS)[number],
      number
    >),
    latency: distributionOf(a.latency, b.latency, sign),
    executeLatency: distributionOf(a.executeLatency, b.executeLatency, sign),
  };
}

function distributionOf(a: Distribution, b: Distribution, sign: number): Distribution {
  return { counts: a.counts.map((count, bucket) => count + sign * (b.counts[bucket] ?? 0)), sum: a.sum + sign * b.sum };
}

/** A gauge of a process that has ended says nothing of today. */
function addMetrics(now: readonly UserMetric[], past: readonly UserMetric[]): UserMetric[] {
  const keyOf = ({ kind, name }: UserMetric) => `${kind} ${name}`;
  const sums = new Map(past.filter(({ kind }) => kind !== "gauge").map((metric) => [keyOf(metric), metric]));
  for (const metric of now) {
    const before = sums.get(keyOf(metric));
    if (metric.kind === "histogram")
      sums.set(keyOf(metric), {
        ...metric,
        value: distributionOf(metric.value, (before?.value as Distribution) ?? EMPTY, 1),
      });
    else sums.set(keyOf(metric), { ...metric, value: metric.value + ((before?.value as number) ?? 0) });
  }
  return [...sums.values()];
}
