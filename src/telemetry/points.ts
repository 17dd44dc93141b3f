// A task's figures over one period, under the names that Storm's consumers and their whitelists know.
import type { TaskFigures, UserMetric } from "../engine/insight/figures.ts";
import { countOf, type Distribution, meanOf, quantileOf } from "../engine/insight/histogram.ts";
import { mask } from "../secrets/mask.ts";
import type { MetricFilter, MetricPoint } from "../topology/hooks.ts";

type Table = Readonly<Record<string, number>>;

/** `before` is from the same task and process. */
export function pointsOf(now: TaskFigures, before: TaskFigures, periodMs: number): MetricPoint[] {
  const counter = (name: string, read: (task: TaskFigures) => number): MetricPoint => {
    return { name, kind: "counter", value: read(now) - read(before) };
  };
  const table = (name: string, read: (task: TaskFigures) => Table): MetricPoint => {
    const earlier = new Map(Object.entries(read(before)));
    const rows = Object.entries(read(now)).map(([key, count]) => [key, count - (earlier.get(key) ?? 0)]);
    return { name, kind: "counter", value: Object.fromEntries(rows) };
  };
  const mean = (name: string, key: "latency" | "executeLatency") => gauge(name, meanOf(since(now[key], before[key])));
  const ofSpout = () => [counter("__timeout-count", (task) => task.timedOut), ...mean("__complete-latency", "latency")];
  const ofBolt = () => [
    table("__execute-count", byInput),
    ...mean("__execute-latency", "executeLatency"),
    ...mean("__process-latency", "latency"),
    ...gauge("__capacity", periodMs > 0 ? Math.min(1, (now.busyMs - before.busyMs) / periodMs) : undefined),
  ];
  const earlier = new Map(before.metrics.map((metric) => [metric.name, metric]));
  return [
    table("__emit-count", (task) => byOutput(task, "emitted")),
    table("__transfer-count", (task) => byOutput(task, "transferred")),
    counter("__ack-count", (task) => task.acked),
    counter("__fail-count", (task) => task.failed),
    ...(now.role === "spout" ? ofSpout() : ofBolt()),
    counter("__restart-count", (task) => task.restarts),
    ...gauge("__backlog", now.backlog),
    ...now.metrics.map((metric) => userPoint(metric, earlier.get(metric.name))),
  ];
}

function userPoint(metric: UserMetric, before?: UserMetric): MetricPoint {
  const name = mask(metric.name);
  if (metric.kind !== "histogram") {
    return { name, kind: metric.kind, value: metric.value - (before?.kind === "counter" ? before.value : 0) };
  }
  const values = before?.kind === "histogram" ? since(metric.value, before.value) : metric.value;
  const [p50, p99] = [0.5, 0.99].map((share) => quantileOf(values, share, metric.bounds));
  const quantiles = p50 !== undefined && p99 !== undefined && { p50, p99 };
  return { name, kind: "histogram", value: { count: countOf(values), sum: values.sum, ...quantiles } };
}

/** As in Storm, an empty list is no list. */
export function filterOf({ whitelist, blacklist }: MetricFilter): (point: MetricPoint) => boolean {
  const compile = (patterns: MetricFilter["whitelist"]) => (patterns ?? []).map((pattern) => new RegExp(pattern));
  const [wanted, unwanted] = [compile(whitelist), compile(blacklist)];
  return ({ name }) =>
    (wanted.length === 0 || wanted.some((each) => each.test(name))) && !unwanted.some((each) => each.test(name));
}

function gauge(name: string, value: number | undefined): MetricPoint[] {
  return value === undefined ? [] : [{ name, kind: "gauge", value }];
}

function byOutput({ outputs }: TaskFigures, key: "emitted" | "transferred"): Table {
  return Object.fromEntries(outputs.map((output) => [output.stream, output[key]]));
}

function byInput({ inputs }: TaskFigures): Table {
  return Object.fromEntries(inputs.map(({ component, stream, executed }) => [`${component}:${stream}`, executed]));
}

function since(now: Distribution, before: Distribution): Distribution {
  return { counts: now.counts.map((count, bucket) => count - (before.counts[bucket] ?? 0)), sum: now.sum - before.sum };
}
