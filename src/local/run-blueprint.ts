import { resolve } from "node:path";
import { every } from "../engine/clock.ts";
import type { RunLimits } from "../engine/engine.ts";
import { describeError, TaskError } from "../engine/errors.ts";
import type { RunStats, RunSummary } from "../engine/summary.ts";
import type { ShellHostOptions } from "../multilang/shell-host.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import { systemClock } from "../worker/system-clock.ts";
import { Worker } from "../worker/worker.ts";

const PROGRESS_MS = 500;

export interface BlueprintRunOptions extends RunLimits, ShellHostOptions {
  /** Aborting it drains the topology and ends the run. */
  readonly signal?: AbortSignal | undefined;
  /** Aborting it ends the run at once, with its reason as the error. */
  readonly failure?: AbortSignal | undefined;
  readonly onProgress?: ((stats: RunStats) => void) | undefined;
}

/** Runs a validated topology in this process. An error in the user's code is part of the summary. */
export async function runBlueprint(blueprint: Blueprint, options: BlueprintRunOptions): Promise<RunSummary> {
  const { signal, failure, onProgress, log, record, watch } = options;
  const worker = new Worker(blueprint, { resources: resolve(options.resources), log, record, watch });
  const { engine } = worker;
  const undo = [
    whenAborted(signal, () => engine.drain()),
    whenAborted(failure, () => engine.abort(new TaskError(describeError(failure?.reason), { cause: failure?.reason }))),
    onProgress && every(systemClock, PROGRESS_MS, () => onProgress(engine.stats())),
  ];
  try {
    return await worker.run(options);
  } finally {
    for (const step of undo) step?.();
  }
}

function whenAborted(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (signal?.aborted) callback();
  signal?.addEventListener("abort", callback);
  return () => signal?.removeEventListener("abort", callback);
}
