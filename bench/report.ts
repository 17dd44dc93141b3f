import type { Figures } from "./measure.ts";
import type { Row } from "./rows.ts";
import type { Trial } from "./trials.ts";

/** Each trial's figures, one entry a round. */
export type Samples = ReadonlyMap<Trial, readonly Figures[]>;

const HEADER = ["", "Shamal", "baseline", "ratio", "target", ""];
const digits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** A Markdown table of medians, each with its range, and of their ratios. */
export function report(rows: readonly Row[], samples: Samples): string {
  return markdownTable(
    HEADER,
    rows.map((row) => cells(row, samples)),
  );
}

export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [header, ...rows];
  const widths = header.map((_, column) => Math.max(3, ...lines.map((line) => line[column]?.length ?? 0)));
  lines.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return lines.map((line) => `| ${widths.map((width, at) => (line[at] ?? "").padEnd(width)).join(" | ")} |`).join("\n");
}

export function describeFigures({ linesPerSec, p99Ms, firstAckSecs, peakMegabytes }: Figures): string {
  const units = { "lines/s": linesPerSec, "ms p99": p99Ms, "s to first ack": firstAckSecs, MB: peakMegabytes };
  const known = Object.entries(units).filter(([, value]) => !Number.isNaN(value));
  return known.map(([unit, value]) => `${digits.format(value)} ${unit}`).join(", ");
}

function cells(row: Row, samples: Samples): string[] {
  const valuesOf = (trial: Trial) => (samples.get(trial) ?? []).map((each) => each[row.figure]);
  const subject = valuesOf(row.subject);
  const baseline = valuesOf(row.baseline);
  if (baseline.length === 0) return [row.title, spread(subject)];
  // Runs that shared their minutes on the machine are compared with each other.
  const quotient = row.isSideBySide
    ? median(subject.map((value, round) => value / (baseline[round] as number)))
    : median(subject) / median(baseline);
  return [row.title, spread(subject), spread(baseline), ...verdict(row, quotient)];
}

function verdict({ figure, target }: Row, quotient: number): string[] {
  if (!target) return [quotient.toFixed(2)];
  if ("atMostTimes" in target) {
    return [quotient.toFixed(2), `at most ${target.atMostTimes}`, quotient <= target.atMostTimes ? "met" : "missed"];
  }
  const timesBetter = figure === "linesPerSec" ? quotient : 1 / quotient;
  return [
    timesBetter.toFixed(2),
    `at least ${target.timesBetter}`,
    timesBetter >= target.timesBetter ? "met" : "missed",
  ];
}

export function spread(values: readonly number[]): string {
  const range = ` (${digits.format(Math.min(...values))} to ${digits.format(Math.max(...values))})`;
  return digits.format(median(values)) + (values.length > 1 ? range : "");
}

export function median(values: readonly number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}
