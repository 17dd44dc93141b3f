// How the harness tells a contender's process what to do.
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Meter } from "./meter.ts";
import type { Comparison, Job, System } from "./system.ts";

export const VARIABLE = "SHAMAL_BENCH_ASSIGNMENT";

export interface Assignment {
  readonly system: string;
  readonly comparison: number;
  readonly job: Job;
  readonly resultFile: string;
}

const systemsDir = fileURLToPath(new URL("systems/", import.meta.url));

export const SYSTEM_NAMES = readdirSync(systemsDir).map((file) => file.replace(/\.ts$/, ""));

export async function loadSystem(name: string): Promise<System> {
  return (await import(`${systemsDir}${name}.ts`)).default;
}

export async function readAssignment() {
  const { system, comparison, job, resultFile }: Assignment = JSON.parse(process.env[VARIABLE] as string);
  const { comparisons } = await loadSystem(system);
  return { comparison: comparisons[comparison] as Comparison, job, meter: new Meter(job.records, resultFile) };
}
