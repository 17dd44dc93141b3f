import { describeError } from "../engine/errors.ts";
import type { RunSummary } from "../engine/summary.ts";
import { runBlueprint } from "../local/run-blueprint.ts";
import { noticeOfJvmKeys } from "../storm/jvm-keys.ts";
import type { Blueprint } from "../topology/blueprint.ts";
import type { LogLevel } from "../topology/component.ts";
import { suggest } from "../topology/suggest.ts";
import { EXIT } from "./exit-status.ts";
import { boundHeapGrowth } from "./heap.ts";
import { type LoadFlags, loadAndReport } from "./load.ts";
import type { Output } from "./output.ts";
import { liveTables, progressLines } from "./progress.ts";
import { stopSignal, uncaughtErrors } from "./signals.ts";
import { printSummary } from "./summary.ts";

export interface RunFlags extends LoadFlags {
  readonly resources?: string;
  readonly duration?: number | undefined;
  readonly inactive?: boolean;
  readonly exitWhenIdle?: number;
  readonly record?: string;
  readonly watch?: boolean;
  readonly ui?: boolean;
  readonly stay?: boolean;
  readonly debug?: readonly string[];
  readonly logLevel: LogLevel;
}

/** `shamal run`. Returns the exit status. `review` sees the valid topology, and says whether to run it. */
export async function runCommand(
  file: string,
  flags: RunFlags,
  output: Output,
  review = (_: Blueprint) => true,
): Promise<number> {
  boundHeapGrowth();
  const log = output.openLog(flags.logLevel);
  const failure = uncaughtErrors();
  const loaded = await loadAndReport(file, flags, failure, output);
  if (!loaded) return EXIT.unclean;

  const blueprint = withDebugged(loaded.blueprint, flags.debug ?? [], output);
  if (!blueprint) return EXIT.usage;
  const notice = noticeOfJvmKeys(blueprint.spec);
  if (notice) log({ level: "warn", message: notice });
  if (!review(blueprint)) return EXIT.clean;

  const [liveTable, progressLine] = [liveTables(), progressLines()];
  // A debugger may need the terminal.
  const showsProgress = output.terminal.isInteractive && !flags.debug;
  let reported: RunSummary | undefined;
  const report = (summary: RunSummary) => {
    reported = summary;
    output.showProgress([]);
    printSummary(blueprint.spec.name, summary, output);
  };
  const signal = stopSignal(output, () => (reported ? "closing the UI" : "stopping the spouts and draining"));
  const forUi = {
    log,
    level: flags.logLevel,
    say: (text: string) => output.say("info", text),
    stayUntil: flags.stay ? signal : undefined,
    onStay: report,
  };
  const onlooker = flags.ui ? new (await import("../ui/run-ui.ts")).RunUi(blueprint.spec, forUi) : undefined;
  const summary = await runBlueprint(blueprint, {
    resources: flags.resources ?? loaded.defaultResources,
    code: loaded.origin,
    log,
    logLevel: flags.logLevel,
    durationSecs: flags.duration,
    exitWhenIdleSecs: flags.exitWhenIdle,
    inactive: flags.inactive,
    record: flags.record,
    watch: flags.watch,
    signal,
    onlooker,
    failure,
    onProgress: showsProgress ? (stats) => output.showProgress([...liveTable(stats), progressLine(stats)]) : undefined,
  });
  // An error may also have come during the stay.
  if (!reported || reported.error !== summary.error) report(summary);
  // The engine cannot count an error that came after its last task had closed.
  const isLate = failure.aborted && !summary.error;
  if (isLate) output.error(describeError(failure.reason));
  return summary.clean && !isLate ? EXIT.clean : EXIT.unclean;
}

function withDebugged(blueprint: Blueprint, debugged: readonly string[], output: Output): Blueprint | undefined {
  const { spec } = blueprint;
  const ids = spec.components.map(({ id }) => id);
  const unknown = debugged.filter((id) => !ids.includes(id));
  for (const id of unknown) output.error(`--debug names "${id}", which is no component. ${suggest(id, ids)}`);
  if (unknown.length > 0) return undefined;
  const components = spec.components.map((component) =>
    debugged.includes(component.id)
      ? { ...component, config: { ...component.config, "shamal.debug": true } }
      : component,
  );
  return { ...blueprint, spec: { ...spec, components } };
}
