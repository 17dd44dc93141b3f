import type { TaskLog } from "../engine/task-log.ts";
import type { Hooks, MetricFilter, MetricPoint, MetricsReport } from "../topology/hooks.ts";
import { callHook } from "./call-hook.ts";

export interface Consumer {
  readonly filter: MetricFilter;
  /** Neither throws nor rejects. `log` is that of the task. */
  take(report: MetricsReport, log: TaskLog): Promise<unknown> | undefined;
  close?(): Promise<void>;
}

export function hookConsumer(hooks: Hooks, workerLog: TaskLog): Consumer {
  return { filter: hooks, take: (report) => callHook(hooks, "metrics", report, workerLog) };
}

export function logConsumer(filter: MetricFilter): Consumer {
  return { filter, take: ({ points }, log) => void log.info(`metrics: ${points.map(pointText).join(" ")}`) };
}

function pointText({ name, value }: MetricPoint): string {
  const rounded = (_key: string, part: unknown) =>
    typeof part === "number" && !Number.isInteger(part) ? Number(part.toPrecision(4)) : part;
  return `${name}=${JSON.stringify(value, rounded)}`;
}
