import type { ComponentStats, RunStats } from "../engine/summary.ts";
import { escapeControls } from "../observe/terminal-text.ts";
import { aligned } from "./table.ts";

const MAX_ID_LENGTH = 24;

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

/** Makes a table from each report, with a row for each component. Its rates are since the report before. */
export function liveTables(): (stats: RunStats) => string[] {
  let before: RunStats = { elapsedSecs: 0, components: [] };
  return (stats) => {
    const secs = stats.elapsedSecs - before.elapsedSecs;
    const rows = stats.components.map((now, index) => {
      const rate = (count: "executed" | "emitted") =>
        grouped((now[count] - (before.components[index]?.[count] ?? 0)) / secs || 0);
      // A child's unsettled tuples are waiting just as the queued ones are.
      const backlog = now.pending + (now.role === "bolt" ? now.executed - now.acked - now.failed : 0);
      const [id, taken] = [
        escapeControls(now.id).slice(0, MAX_ID_LENGTH),
        now.role === "bolt" ? rate("executed") : "-",
      ];
      return [id, taken, rate("emitted"), grouped(backlog), duration(now.latencyMs), grouped(now.failed)];
    });
    before = stats;
    return aligned([["component", "in/s", "out/s", "backlog", "latency", "failed"], ...rows]);
  };
}

function duration(ms: number | undefined): string {
  if (ms === undefined) return "-";
  return ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 2 : 0)} ms`;
}

/** `1,234,567`. Not by `toLocaleString`, whose first call loads megabytes of locale data. */
export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

function total(
  components: readonly ComponentStats[],
  count: Exclude<keyof ComponentStats, "id" | "role" | "latencyMs">,
): number {
  return components.reduce((sum, component) => sum + component[count], 0);
}
