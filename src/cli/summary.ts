import type { RunSummary } from "../engine/summary.ts";
import { escapeControls } from "../observe/terminal-text.ts";
import type { Output } from "./output.ts";
import { grouped } from "./progress.ts";
import { aligned } from "./table.ts";

const COUNTS = ["tasks", "emitted", "executed", "acked", "failed", "pending", "restarts"] as const;

/** What went wrong comes last, where the eye lands. */
export function printSummary(name: string, summary: RunSummary, output: Output): void {
  const { clean, elapsedSecs, components, losses, error } = summary;
  const verdict = clean ? "finished cleanly" : error ? "was stopped by an error" : "ended with losses";
  const headline = `${name} ${verdict} after ${elapsedSecs.toFixed(1)} s`;
  const details = { summary: { clean, elapsedSecs, components, losses, error: error?.message } };
  const table = components.some(({ emitted, restarts }) => emitted + restarts > 0) || clean ? tableOf(summary) : [];
  const faults = [...losses.map((loss) => `lost: ${loss}`), ...(error ? [`error: ${error.message}`] : [])];
  output.say(
    clean ? "info" : "error",
    [...table, headline, ...faults].join("\n"),
    details,
    [headline, ...faults].join("\n"),
  );
}

function tableOf({ components }: RunSummary): string[] {
  const header = ["component", ...COUNTS];
  const rows = components.map((component) => [
    escapeControls(component.id),
    ...COUNTS.map((count) => (count === "executed" && component.role === "spout" ? "-" : grouped(component[count]))),
  ]);
  return aligned([header, ...rows]);
}
