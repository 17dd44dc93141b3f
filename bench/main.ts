// `npm run bench`. The method is in docs/benchmarks.md.

import { installTools } from "../scripts/tools.ts";
import { measureConnectors } from "./connectors/against-clients.ts";
import { measureDrpc } from "./drpc/round-trip.ts";
import { measureKafka } from "./kafka/through-python.ts";
import { type Figures, measure } from "./measure.ts";
import { type BenchOptions, parseOptions } from "./options.ts";
import { measureRecovery } from "./recovery/recovery.ts";
import { describeFigures, report } from "./report.ts";
import { measureCosts } from "./scale/costs.ts";
import { measureIdle } from "./scale/idle.ts";
import { measureSoak } from "./scale/soak.ts";
import { describeSetting } from "./setting.ts";
import type { Trial } from "./trials.ts";

async function bench(options: BenchOptions): Promise<void> {
  const { rows, withRecovery, withDrpc, withKafka, withStorm, connectors, rounds } = options;
  const trials = [...new Set(rows.flatMap((row) => [row.subject, row.baseline]))].filter(
    (trial) => withStorm || trial.host === "Shamal",
  );
  const needsStorm =
    withDrpc || (withRecovery && withStorm) || trials.some((trial) => trial.host.startsWith("Storm") || trial.client);
  const tools = [
    ...["python", ...(needsStorm ? ["storm"] : []), ...(withRecovery ? ["zookeeper"] : [])],
    ...(withKafka ? ["kafka", "quix"] : []),
    ...trials.flatMap((trial) => trial.tools ?? []),
  ];
  installTools(...tools);

  if (rows.length > 0) console.log(`\n${await measureRows(trials, options)}`);
  if (withDrpc) console.log(`\n${await measureDrpc(options)}`);
  if (withKafka) console.log(`\n${await measureKafka(options)}`);
  if (connectors.length > 0) console.log(`\n${await measureConnectors(connectors, rounds)}`);
  if (options.withScale) console.log(`\n${await measureCosts(options)}`);
  if (options.withIdle) console.log(`\n${await measureIdle(options)}`);
  if (options.withSoak) console.log(`\n${await measureSoak()}`);
  if (withRecovery) console.log(`\n${await measureRecovery(withStorm)}`);
  console.log(describeSetting(tools));
}

async function measureRows(trials: readonly Trial[], options: BenchOptions): Promise<string> {
  const { rows, rounds, warmupSecs, measureSecs } = options;
  const samples = new Map<Trial, Figures[]>(trials.map((trial) => [trial, []]));
  const pairs = rows.filter((row) => row.isSideBySide).map((row) => [row.subject, row.baseline]);
  const heats = [...trials.filter((trial) => !pairs.flat().includes(trial)).map((trial) => [trial]), ...pairs];
  for (let round = 1; round <= rounds; round++) {
    const run = async (trial: Trial) => {
      const measured = await measure(trial, options);
      samples.get(trial)?.push(measured);
      console.error(`Round ${round}/${rounds}: ${trial.host}, ${trial.name}: ${describeFigures(measured)}`);
    };
    for (const heat of heats) await Promise.all(heat.map(run));
  }
  const method = `Median (and range) of ${rounds}; ${warmupSecs} s of warm-up, then ${measureSecs} s measured`;
  return `${report(rows, samples)}\n\n${method}`;
}

try {
  await bench(parseOptions(process.argv));
} catch (error) {
  console.error(`bench: ${(error as Error).message}`);
  process.exitCode = 1;
}
