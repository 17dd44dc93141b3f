import process from "node:process";
import { fluxSummary } from "../storm/flux-summary.ts";
import { FLUX_CLASS } from "../storm/jar/java-main.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";
import { type RunFlags, runCommand } from "./run.ts";

export interface JarFlags extends RunFlags {
  readonly resource?: boolean;
  readonly detail: boolean;
  readonly local?: boolean;
  readonly sleep?: number;
  readonly localTtl?: number;
  readonly dryRun?: boolean;
  readonly nimbus?: string;
}

/** `shamal jar` and `shamal local`. Returns the exit status. */
export async function jarCommand(
  jar: string,
  words: readonly string[],
  flags: JarFlags,
  output: Output,
): Promise<number> {
  const [mainClass, ...args] = words;
  const mistake = mistakeIn(jar, mainClass, args);
  if (mistake) {
    output.error(mistake);
    return EXIT.usage;
  }
  const sleepSecs = flags.local && flags.sleep !== undefined ? flags.sleep / 1000 : undefined;
  const flux = mainClass === FLUX_CLASS ? { topology: args[0] as string, inJar: flags.resource === true } : {};
  if (flags.nimbus !== undefined && !flags.dryRun) {
    return (await import("./submit.ts")).submitCommand(jar, { ...flags, ...flux, mainClass }, output);
  }
  const duration = flags.duration ?? sleepSecs ?? flags.localTtl;
  return runCommand(jar, { ...flags, ...flux, mainClass, duration }, output, ({ spec }) => {
    if (flags.detail && mainClass !== undefined) process.stdout.write(fluxSummary(spec));
    return !flags.dryRun;
  });
}

function mistakeIn(jar: string, mainClass: string | undefined, args: readonly string[]): string | undefined {
  const ours = [jar, mainClass ?? "", ...(mainClass === FLUX_CLASS ? args : [])];
  const unknown = ours.find((word) => word.startsWith("-"));
  if (unknown) return `unknown option '${unknown}'. See "shamal jar --help".`;
  if (/\.ya?ml$/i.test(mainClass ?? "")) return `put the main class before the YAML file: ${FLUX_CLASS} ${mainClass}`;
  if (mainClass !== FLUX_CLASS || args.length === 1) return undefined;
  return `Flux takes one YAML file, and was given ${args.join(" and ") || "none"}.`;
}
