// What a topology with nothing to do costs.
import type { BenchOptions } from "../options.ts";
import { markdownTable, median, spread } from "../report.ts";
import { observe } from "./observe.ts";

const MAX_PERCENT = 2;

export async function measureIdle({ rounds, warmupSecs, measureSecs }: BenchOptions): Promise<string> {
  const periods = await observe({ bytes: 0, bolts: 9, tasks: 1 }, warmupSecs, measureSecs, rounds);
  const percents = periods.map(({ cpuSecs, secs }) => (100 * cpuSecs) / secs);
  const verdict = [`under ${MAX_PERCENT}`, median(percents) < MAX_PERCENT ? "met" : "missed"];
  return markdownTable(
    ["", "Shamal", "target", ""],
    [["Idle, with ten children, % of a core", spread(percents), ...verdict]],
  );
}
