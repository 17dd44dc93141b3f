import { Histogram } from "../../src/engine/insight/histogram.ts";
import { TaskMetrics } from "../../src/engine/insight/task-metrics.ts";
import { metricsText } from "../../src/ui/prometheus.ts";
import { SiteError } from "../../src/ui/site.ts";

const latency = new Histogram();
latency.observe(20, 3);

/** A bolt that has reported the value 2 under each of these names, by kind. */
export function taskWith(task, namesByKind, component = "work") {
  const metrics = new TaskMetrics({ hasWarned: () => true });
  for (const [kind, names] of Object.entries(namesByKind)) for (const name of names) metrics.record(kind, name, 2);
  return {
    ...{ task, component, role: "bolt", acked: 3, failed: 0, restarts: 0, backlog: 1, busyMs: 60, blockedMs: 0 },
    ...{ latency: latency.read(), executeLatency: latency.read(), pids: [7], metrics: metrics.read() },
    outputs: [{ stream: "default", emitted: 5, transferred: 10 }],
    inputs: [{ component: "source", stream: "default", executed: 3 }],
  };
}

/** Of two workers, the second is silent; and of two topologies, the second is gone. */
export function scrapeOf(...tasks) {
  const usage = (pid) => ({ pid, cpuSecs: 1.5, rssBytes: 1000 * pid });
  const reading = {
    layout: { name: "t", status: "ACTIVE", places: [{ name: "worker 1" }, { name: "worker 2" }] },
    workers: [{ answer: { uptimeMs: 1, process: usage(1), children: [usage(7)], tasks } }, { trouble: "silent" }],
    tasks,
  };
  const site = { overview: async () => ({ topologies: [{ id: "t" }, { id: "gone" }] }) };
  const read = async (id) => (id === "t" ? reading : Promise.reject(new SiteError("unknown", "gone")));
  return metricsText(site, { read });
}

const ORDINARY = ["words.seen", "words seen", "wordsSeen", "rows_total", "row_count", "lookup_ms", "hit counter", "x"];
const ODD = ['a"x\\y\nz', "größe", "件数", "😀", "\ud800", "9", "_", "x_bucket", "x_sum", "x_values", "total", "le"];

/** Every name as every kind. */
export function awkwardScrape() {
  const kinds = ["counter", "gauge", "histogram"];
  return scrapeOf(...kinds.map((kind, task) => taskWith(task, { [kind]: [...ORDINARY, ...ODD] }, 'a "b"\n\\é')));
}
