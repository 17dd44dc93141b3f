import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import process from "node:process";
import { junitReport } from "../conformance/junit-report.ts";
import { conforms, runSuite } from "../conformance/run-suite.ts";
import { loadSuite, namesOf } from "../conformance/suite.ts";
import { progressLine, summary } from "../conformance/text-report.ts";
import { inspectLaunch, quoteWord } from "../multilang/diagnosis.ts";
import { launchOf } from "../multilang/launch.ts";
import { settingsOf } from "../topology/settings.ts";
import { nearest } from "../topology/suggest.ts";
import { systemClock } from "../worker/system-clock.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";

export interface ConformanceFlags {
  readonly only?: readonly string[];
  readonly junit?: string;
  readonly timeout: number;
}

/** `shamal conformance`. Returns the exit status. */
export async function conformanceCommand(command: string[], flags: ConformanceFlags, output: Output): Promise<number> {
  const { only, junit, timeout } = flags;
  const suite = loadSuite();
  const names = [...new Set(suite.scenarios.flatMap(namesOf))];
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    output.error(`--only: no scenario or group is named ${JSON.stringify(unknown)}. ${hintFor(unknown, names)}`);
    return EXIT.usage;
  }
  // Emptied first, so that a bad path costs no run, and an old report is not taken for this one.
  if (junit !== undefined && !writeReport(junit, "", output)) return EXIT.usage;

  const launch = launchOf({ command, env: {} }, process.cwd(), settingsOf({}));
  const trouble = inspectLaunch(launch);
  if (trouble) {
    const details = [`command: ${command.map(quoteWord).join(" ")}`, `cwd: ${launch.cwd}`, `fix: ${trouble.fix}`];
    output.error([`the child ${trouble.cause}`, ...details].join("\n  "));
    return EXIT.unclean;
  }

  const chosen = suite.scenarios.filter((scenario) => !only || namesOf(scenario).some((name) => only.includes(name)));
  const stage = { suite, launch, clock: systemClock, timeoutMs: timeout * 1000 };
  const results = await runSuite(chosen, stage, (result) => process.stdout.write(progressLine(result)));
  process.stdout.write(summary(results));
  if (junit !== undefined && !writeReport(junit, junitReport(results), output)) return EXIT.unclean;
  return conforms(results) ? EXIT.clean : EXIT.unclean;
}

function hintFor(written: string, names: readonly string[]): string {
  const likely = nearest(written, names);
  if (likely !== undefined) return `Did you mean "${likely}"?`;
  return `The groups are: ${names.filter((name) => !name.includes("/")).join(", ")}.`;
}

function writeReport(file: string, text: string, output: Output): boolean {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    output.error(`--junit: ${JSON.stringify(file)} cannot be written (${code}). Name a file in a writable folder.`);
    return false;
  }
}
