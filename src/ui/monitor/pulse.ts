import type { TaskFigures } from "../../engine/insight/figures.ts";
import { meanOf, quantileOf } from "../../engine/insight/histogram.ts";
import type { Pulse } from "../views.ts";
import { sumOf } from "./arithmetic.ts";

/** What some tasks did in a stretch of time. */
export interface Stretch {
  readonly tasks: readonly TaskFigures[];
  readonly elapsedMs: number;
}

/** Of tasks that are all spouts, or all bolts. */
export function pulseOf({ tasks, elapsedMs }: Stretch, timeMs: number): Pulse {
  const sum = sumOf(tasks);
  const rate = (count: number) => (1000 * count) / elapsedMs || 0;
  const greatestShare = (key: "busyMs" | "blockedMs") =>
    Math.max(0, ...tasks.map((task) => shareOf(task[key], elapsedMs)));
  const latency = tasks[0]?.role === "spout" ? sum.latency : sum.executeLatency;
  return {
    timeMs,
    ...{ executedRate: rate(sum.executed), emittedRate: rate(sum.emitted) },
    ...{ ackedRate: rate(sum.acked), failedRate: rate(sum.failed) },
    backlog: tasks.reduce((total, { backlog }) => total + backlog, 0),
    ...{ capacity: greatestShare("busyMs"), blocked: greatestShare("blockedMs") },
    ...{ latencyMs: meanOf(latency), latencyP99Ms: quantileOf(latency, 0.99) },
  };
}

export function shareOf(ms: number, elapsedMs: number): number {
  return Math.min(1, ms / elapsedMs || 0);
}
