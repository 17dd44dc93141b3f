import type { UserMetric } from "../engine/insight/figures.ts";
import { countOf } from "../engine/insight/histogram.ts";

type Total = number | { readonly count: number; readonly sum: number };
export type MetricTotals = Record<string, Total>;

export function totalsOf(metrics: readonly UserMetric[]): MetricTotals {
  const totals = new Map<string, Total>();
  for (const { name, value } of metrics) {
    const before = totals.get(name);
    if (typeof value === "number") {
      totals.set(name, value + (typeof before === "number" ? before : 0));
    } else {
      const { count, sum } = typeof before === "object" ? before : { count: 0, sum: 0 };
      totals.set(name, { count: count + countOf(value), sum: sum + value.sum });
    }
  }
  return Object.fromEntries(totals);
}
