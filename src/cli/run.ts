import { setFlagsFromString } from "node:v8";
import { describeError } from "../engine/errors.ts";
import { runBlueprint } from "../local/run-blueprint.ts";
import type { LogLevel } from "../topology/component.ts";
import { EXIT } from "./exit-status.ts";
import { type LoadFlags, loadAndReport } from "./load.ts";
import type { Output } from "./output.ts";
import { progressLines } from "./progress.ts";
import { onStopSignals, uncaughtErrors } from "./signals.ts";
import { printSummary } from "./summary.ts";

export interface RunFlags extends LoadFlags {
  readonly resources?: string;
  readonly duration?: number;
  readonly exitWhenIdle?: number;
  readonly logLevel: LogLevel;
}

/** `shamal run`. Returns the exit status. */
export async function runCommand(file: string, flags: RunFlags, output: Output): Promise<number> {
  // Tuples in flight live just long enough to grow old, and by default V8 lets those fill four times the live heap.
  setFlagsFromString("--heap-growing-percent=50");
  const log = output.openLog(flags.logLevel);
  const failure = uncaughtErrors();
  const loaded = await loadAndReport(file, flags, failure, output);
  if (!loaded) return EXIT.unclean;

  const stop = new AbortController();
  const { closed, isInteractive } = output.terminal;
  // With its reader gone, as after `| head`, an endless topology would otherwise run on unseen.
  if (closed.aborted) stop.abort();
  closed.addEventListener("abort", () => stop.abort());
  onStopSignals({
    drain() {
      output.say("info", "stopping the spouts and draining; press Ctrl-C again to exit at once");
      stop.abort();
    },
    quit() {
      output.showProgress("");
      output.error("interrupted before the drain was done; tuples in flight are lost");
    },
  });

  const progressLine = progressLines();
  const summary = await runBlueprint(loaded.blueprint, {
    resources: flags.resources ?? loaded.defaultResources,
    log,
    durationSecs: flags.duration,
    exitWhenIdleSecs: flags.exitWhenIdle,
    signal: stop.signal,
    failure,
    onProgress: isInteractive ? (stats) => output.showProgress(progressLine(stats)) : undefined,
  });
  output.showProgress("");
  printSummary(loaded.blueprint.spec.name, summary, output);
  // The engine cannot count an error that came after its last task had closed.
  const isLate = failure.aborted && !summary.error;
  if (isLate) output.error(describeError(failure.reason));
  return summary.clean && !isLate ? EXIT.clean : EXIT.unclean;
}
