// Prometheus's text format. prom-client keeps its own counts, and cannot be given a histogram that is already in buckets.
import type { Distribution } from "../../engine/insight/histogram.ts";

export type Labels = Readonly<Record<string, string | number>>;

export interface Family {
  readonly name: string;
  readonly type: "counter" | "gauge" | "histogram";
  /** One line, with no backslash. */
  readonly help: string;
}

/** Takes samples in any order, and writes those of a family together. */
export class Exposition {
  /** By family, then by series. One series that came twice would spoil the whole scrape. */
  readonly #families = new Map<string, { readonly family: Family; readonly series: Map<string, number> }>();

  add(family: Family, labels: Labels, value: number): void {
    this.#seriesOf(family).set(`${family.name}{${labelText(labels)}}`, value);
  }

  addHistogram(family: Family, labels: Labels, bounds: readonly number[], { counts, sum }: Distribution): void {
    const series = this.#seriesOf(family);
    const text = labelText(labels);
    let total = 0;
    for (const [bucket, count] of counts.entries()) {
      total += count;
      series.set(`${family.name}_bucket{${text},le="${bounds[bucket] ?? "+Inf"}"}`, total);
    }
    series.set(`${family.name}_sum{${text}}`, sum).set(`${family.name}_count{${text}}`, total);
  }

  toString(): string {
    let text = "";
    for (const { family, series } of this.#families.values()) {
      text += `# HELP ${family.name} ${family.help}\n# TYPE ${family.name} ${family.type}\n`;
      for (const [name, value] of series) text += `${name} ${numberText(value)}\n`;
    }
    return text;
  }

  #seriesOf(family: Family): Map<string, number> {
    const entry = this.#families.get(family.name) ?? { family, series: new Map() };
    this.#families.set(family.name, entry);
    return entry.series;
  }
}

function labelText(labels: Labels): string {
  return Object.entries(labels)
    .map(([name, value]) => `${name}="${escaped(String(value))}"`)
    .join(",");
}

function escaped(value: string): string {
  // Half a surrogate pair has no UTF-8.
  return value.toWellFormed().replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
}

function numberText(value: number): string {
  // A sum that overflowed is null once it has been through JSON.
  return Number.isFinite(value) ? String(value) : "NaN";
}
