import type { ComponentStats, RunStats } from "../engine/summary.ts";

/** Makes one line from each report, counting at the spouts. Its rate is since the report before. */
export function progressLines(): (stats: RunStats) => string {
  let before = { elapsedSecs: 0, emitted: 0 };
  return ({ elapsedSecs, components }) => {
    const spouts = components.filter(({ role }) => role === "spout");
    const emitted = total(spouts, "emitted");
    const rate = (emitted - before.emitted) / (elapsedSecs - before.elapsedSecs) || 0;
    before = { elapsedSecs, emitted };
    const restarts = total(components, "restarts");
    return [
      `${Math.floor(elapsedSecs)} s`,
      `emitted ${grouped(emitted)} (${grouped(rate)}/s)`,
      ...(["acked", "failed", "pending"] as const).map((count) => `${count} ${grouped(total(spouts, count))}`),
      ...(restarts > 0 ? [`restarts ${grouped(restarts)}`] : []),
    ].join("  ");
  };
}

/** `1,234,567`. Not by `toLocaleString`, whose first call loads megabytes of locale data. */
export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

function total(components: readonly ComponentStats[], count: Exclude<keyof ComponentStats, "id" | "role">): number {
  return components.reduce((sum, component) => sum + component[count], 0);
}
