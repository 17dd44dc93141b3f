// Whether memory stays flat through ten minutes flat out.
import { markdownTable, median, spread } from "../report.ts";
import { observe } from "./observe.ts";

const [WARMUP_SECS, PERIOD_SECS, PERIODS] = [60, 5, 108];
/** Two minutes of readings, since a heap rises and falls between collections. */
const COMPARED = 24;
const MAX_GROWTH = 1.1;
const HEADER = ["", "minutes 2 and 3", "minutes 9 and 10", "ratio", "target", ""];

export async function measureSoak(): Promise<string> {
  const periods = await observe({ bytes: 100, bolts: 4, tasks: 1 }, WARMUP_SECS, PERIOD_SECS, PERIODS);
  const megabytes = periods.map((period) => period.megabytes);
  const [early, late] = [megabytes.slice(0, COMPARED), megabytes.slice(-COMPARED)];
  const ratio = median(late) / median(early);
  const millions = Math.round(periods.reduce((sum, { tuples }) => sum + tuples, 0) / 1e6);
  const verdict = [ratio.toFixed(2), `at most ${MAX_GROWTH}`, ratio <= MAX_GROWTH ? "met" : "missed"];
  return markdownTable(HEADER, [
    [`Memory over ${millions} million tuples, MB`, spread(early), spread(late), ...verdict],
  ]);
}
