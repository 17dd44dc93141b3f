// Each connector in `shamal run`, against its bare client library on the same server.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cliPath, installTools, projectDir } from "../../scripts/tools.ts";
import { HostProcess } from "../host-process.ts";
import { markdownTable, median, spread } from "../report.ts";
import { type Assignment, loadSystem, VARIABLE } from "./assignment.ts";
import type { Comparison } from "./system.ts";

const TARGET = 0.7;
const PATIENCE_SECS = 120;
const HEADER = ["records/s", "Shamal", "bare client", "ratio", "target", ""];

const here = (name: string) => join(projectDir, "bench/connectors", name);

const COMMANDS = {
  shamal: [cliPath, "run", here("on-shamal.ts")],
  bare: [join(projectDir, "node_modules/.bin/jiti"), here("on-bare-client.ts")],
};
type Contender = keyof typeof COMMANDS;

/** Returns the table. It rejects if a contender's results are not what was due. */
export async function measureConnectors(systems: readonly string[], rounds: number): Promise<string> {
  const rows: string[][] = [];
  for (const name of systems) {
    const folder = mkdtempSync(join(tmpdir(), "shamal-bench-"));
    try {
      rows.push(...(await measureSystem(name, rounds, folder)));
    } finally {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }
  return markdownTable(HEADER, rows);
}

async function measureSystem(system: string, rounds: number, folder: string): Promise<string[][]> {
  const { tools, start, comparisons } = await loadSystem(system);
  installTools(...tools);
  mkdirSync(join(folder, "server"));
  const { address, stop } = await start(join(folder, "server"));
  const rows: string[][] = [];
  try {
    for (const [index, comparison] of comparisons.entries()) {
      const rates: Record<Contender, number[]> = { shamal: [], bare: [] };
      for (let round = 1; round <= rounds; round++) {
        // Whoever goes second finds the server warmer.
        for (const who of round % 2 === 1 ? (["shamal", "bare"] as const) : (["bare", "shamal"] as const)) {
          const job = { address, name: `${who}_${index}_${round}`, records: comparison.records };
          const resultFile = join(folder, job.name);
          const rate = await rateOf(who, comparison, { system, comparison: index, job, resultFile });
          rates[who].push(rate);
          console.error(`Round ${round}/${rounds}: ${comparison.title}, ${who}: ${Math.round(rate)} records/s`);
        }
      }
      rows.push(rowOf(comparison.title, rates));
    }
  } finally {
    await stop();
  }
  return rows;
}

async function rateOf(who: Contender, comparison: Comparison, assignment: Assignment): Promise<number> {
  const { job, resultFile } = assignment;
  await comparison.prepare?.(job);
  const env = { ...process.env, [VARIABLE]: JSON.stringify(assignment) };
  const host = new HostProcess(
    `${comparison.title}, ${who},`,
    process.execPath,
    COMMANDS[who],
    env,
    `${resultFile}.log`,
  );
  try {
    await host.until(`${job.records} records`, () => existsSync(resultFile), PATIENCE_SECS);
    if (who === "shamal") host.interrupt();
    await host.until("a clean end", () => host.hasSucceeded, PATIENCE_SECS);
  } finally {
    await host.kill();
  }
  await comparison.verify?.(job);
  return Number(readFileSync(resultFile, "utf8"));
}

function rowOf(title: string, rates: Record<Contender, number[]>): string[] {
  const ratio = median(rates.shamal) / median(rates.bare);
  const verdict = [ratio.toFixed(2), `at least ${TARGET.toFixed(2)}`, ratio >= TARGET ? "met" : "missed"];
  return [title, spread(rates.shamal), spread(rates.bare), ...verdict];
}
