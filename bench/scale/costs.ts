// Whether the CPU that a byte, a hop and a child cost stays level as they grow in number.
import type { BenchOptions } from "../options.ts";
import { markdownTable, median, spread } from "../report.ts";
import type { Shape } from "./chain.ts";
import { observe, type Period } from "./observe.ts";

/** A step may cost this many times the one before it. */
const LEVEL = 1.5;
const HEADER = ["", "tuples/s", "CPU", "against the row above", "target", ""];
const PLAIN: Shape = { bytes: 100, bolts: 1, tasks: 1 };

interface Series {
  readonly unit: string;
  readonly steps: Readonly<Record<string, Shape>>;
  cost(cpuSecsPerTuple: number, shape: Shape): number;
}

const SERIES: readonly Series[] = [
  {
    unit: "ns a byte",
    steps: { "100 B": PLAIN, "10 kB": { ...PLAIN, bytes: 1e4 }, "1 MB": { ...PLAIN, bytes: 1e6 } },
    cost: (secs, { bytes }) => (1e9 * secs) / bytes,
  },
  {
    unit: "µs a hop",
    steps: { "1 bolt": PLAIN, "4 bolts": { ...PLAIN, bolts: 4 }, "16 bolts": { ...PLAIN, bolts: 16 } },
    cost: (secs, { bolts }) => (1e6 * secs) / bolts,
  },
  {
    unit: "µs a tuple",
    steps: { "4 children": { ...PLAIN, tasks: 4 }, "40 children": { ...PLAIN, tasks: 40 } },
    cost: (secs) => 1e6 * secs,
  },
];

export async function measureCosts({ rounds, warmupSecs, measureSecs }: BenchOptions): Promise<string> {
  const samples = new Map(SERIES.flatMap(({ steps }) => Object.values(steps)).map((shape) => [shape, [] as Period[]]));
  for (let round = 1; round <= rounds; round++) {
    for (const [shape, periods] of samples) {
      periods.push(...(await observe(shape, warmupSecs, measureSecs)));
      console.error(`Round ${round}/${rounds}: ${JSON.stringify(shape)}: ${periods.at(-1)?.tuples} tuples`);
    }
  }
  return markdownTable(
    HEADER,
    SERIES.flatMap((series) => rowsOf(series, samples)),
  );
}

function rowsOf({ unit, steps, cost }: Series, samples: ReadonlyMap<Shape, readonly Period[]>): string[][] {
  let before: number | undefined;
  return Object.entries(steps).map(([title, shape]) => {
    const periods = samples.get(shape) ?? [];
    const costs = periods.map(({ cpuSecs, tuples }) => cost(cpuSecs / tuples, shape));
    const ratio = before && median(costs) / before;
    before = median(costs);
    const verdict = ratio ? [ratio.toFixed(2), `at most ${LEVEL}`, ratio <= LEVEL ? "met" : "missed"] : [];
    return [title, spread(periods.map(({ tuples, secs }) => tuples / secs)), `${spread(costs)} ${unit}`, ...verdict];
  });
}
