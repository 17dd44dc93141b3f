import { isAbsolute, relative } from "node:path";
import process from "node:process";
import { readStormConf } from "../storm/storm-conf.ts";
import { InvalidTopologyError, type Problem } from "../topology/problem.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { problemOfThrown } from "../topology/thrown.ts";
import { type Loaded, loadTopology } from "../worker/load.ts";
import type { Output } from "./output.ts";

/** The flags that every command that reads a topology has. */
export interface LoadFlags {
  readonly conf?: ConfigSpec;
  /** The path of a `storm.yaml`. */
  readonly config?: string;
  readonly filter?: string;
  readonly envFilter?: boolean;
  readonly environment?: string;
  readonly topology?: string;
  readonly inJar?: boolean;
  readonly mainClass?: string | undefined;
  /** For a topology that is to run elsewhere, and so must not take in this machine's `storm.yaml`. */
  readonly travels?: boolean;
  readonly strict?: boolean;
  readonly workers?: number;
  readonly stateDir?: string;
  readonly useAdapters?: boolean;
}

/** Loads a topology and prints its warnings and problems. Undefined if it cannot run. */
export async function loadAndReport(
  file: string,
  flags: LoadFlags,
  failure: AbortSignal,
  output: Output,
): Promise<Loaded | undefined> {
  const { filter, envFilter, environment, topology: flux, inJar, mainClass, strict, useAdapters } = flags;
  const config = {
    ...flags.conf,
    ...(flags.workers !== undefined && { "topology.workers": flags.workers }),
    ...(flags.stateDir !== undefined && { "shamal.state.dir": flags.stateDir }),
    ...(strict && { "shamal.strict": true }),
    ...(useAdapters && { "shamal.use.adapters": true }),
  };
  try {
    const base = flags.travels ? undefined : await readStormConf(flags.config);
    const loading = loadTopology(file, {
      base,
      config,
      configOrigin: "-c",
      filter,
      envFilter,
      environment,
      flux,
      inJar,
      mainClass,
    });
    const loaded = await Promise.race([loading, mishapWhileLoading(file, failure)]);
    print("warn", loaded.warnings, output);
    return loaded;
  } catch (error) {
    return reportProblems(error, output);
  }
}

/** Prints an `InvalidTopologyError`, and throws any other on. */
export function reportProblems(error: unknown, output: Output): undefined {
  if (!(error instanceof InvalidTopologyError)) throw error;
  print("warn", error.warnings, output);
  print("error", error.problems, output);
}

function print(level: "warn" | "error", problems: readonly Problem[], output: Output): void {
  for (const problem of problems) output.problem(level, withShortPath(problem));
}

/** The ways in which a user's module can fail without its import rejecting. */
function mishapWhileLoading(file: string, failure: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => {
    const fail = ({ message, location = { file } }: Problem) =>
      reject(new InvalidTopologyError([{ message, location }]));
    failure.addEventListener("abort", () => fail(problemOfThrown(failure.reason)));
    process.once("beforeExit", () =>
      fail({ message: "loading never finished: it awaits a promise that nothing will settle." }),
    );
  });
}

function withShortPath({ message, location }: Problem): Problem {
  if (!location || !isAbsolute(location.file)) return { message, location };
  const file = relative(process.cwd(), location.file);
  return { message, location: file === "" || file.startsWith("..") ? location : { ...location, file } };
}
