// Multilang's `metrics`. Storm's `params` is a counter's step; `{"gauge": 1}` and `{"histogram": [1, 2]}` are ours.
import type { MetricKind, TaskMetrics } from "../engine/insight/task-metrics.ts";
import { type Exact, ExactNumber } from "../values/value.ts";
import { isMessage, type Message } from "./frames.ts";
import { showField } from "./mistakes.ts";

export function metricsCommand(kind: MetricKind, name: string, value: number): Exact {
  return { command: "metrics", name, params: kind === "counter" ? value : { [kind]: value } };
}

export function takeMetricsCommand({ name, params }: Message, metrics: TaskMetrics): void {
  if (!isMessage(params)) {
    metrics.record("counter", name, numberOf(params ?? 1));
    return;
  }
  const { gauge, histogram } = params;
  if (gauge !== undefined) {
    metrics.record("gauge", name, numberOf(gauge));
  } else if (histogram !== undefined) {
    for (const value of [histogram].flat()) metrics.record("histogram", name, numberOf(value));
  } else {
    const forms = 'null, a number, {"gauge": N} or {"histogram": N}';
    metrics.refuse("params", () => `the metric ${showField(name)} has the params ${showField(params)}. Send ${forms}`);
  }
}

function numberOf(value: unknown): unknown {
  return value instanceof ExactNumber ? Number(value.text) : value;
}
