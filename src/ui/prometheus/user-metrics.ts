import type { UserMetric } from "../../engine/insight/figures.ts";
import type { Reading } from "../readings.ts";
import { labelsOf } from "./built-in.ts";
import type { Exposition } from "./exposition.ts";

/** Common words that `promtool check metrics` objects to in a name, and what stands for them. */
const RESPELT = new Map(
  Object.entries({
    ...{ s: "secs", sec: "secs", ms: "millis", milliseconds: "millis", us: "micros", microseconds: "micros" },
    ...{ ns: "nanos", nanoseconds: "nanos", minutes: "mins", hours: "hrs", kb: "kbytes", mb: "mbytes", gb: "gbytes" },
    ...{ counter: "", gauge: "", histogram: "", summary: "" },
  }),
);

/** These endings belong to counters and to the parts of histograms. */
const RESERVED_ENDING = /_(total|count|sum|bucket|created)$/;

/** The label `name` has what the user wrote, which keeps apart two names that are alike once cleaned. */
export function addUserMetrics(out: Exposition, readings: readonly Reading[]): void {
  const found = readings.flatMap((reading) =>
    reading.tasks.flatMap((task) =>
      task.metrics.map((metric) => ({ metric, name: familyName(metric), labels: labelsOf(reading, task) })),
    ),
  );
  const gauges = new Set(found.filter(({ metric }) => metric.kind === "gauge").map(({ name }) => name));
  for (const { metric, name, labels } of found) {
    const family = { name, type: metric.kind, help: `A ${metric.kind} that a component reports.` };
    const named = { ...labels, name: metric.name };
    if (metric.kind === "histogram") {
      // A family has one type.
      while (gauges.has(family.name)) family.name += "_values";
      out.addHistogram(family, named, metric.bounds, metric.value);
    } else {
      out.add(family, named, metric.value);
    }
  }
}

function familyName({ name, kind }: UserMetric): string {
  const unaccented = name.normalize("NFKD").replace(/\p{Mark}/gu, "");
  const spaced = unaccented.replace(/([a-z\d])([A-Z])/g, "$1 $2").toLowerCase();
  const words = (spaced.match(/[a-z\d]+/g) ?? []).map((word) => RESPELT.get(word) ?? word).filter(Boolean);
  const cleaned = `shamal_user_${words.join("_") || "metric"}`;
  if (kind === "counter") return cleaned.endsWith("_total") ? cleaned : `${cleaned}_total`;
  return RESERVED_ENDING.test(cleaned) ? `${cleaned}_value` : cleaned;
}
