import { clockTime } from "../observe/log-format.ts";
import { printableLines } from "../observe/terminal-text.ts";
import { durationText } from "../ui/viewer/wording.ts";
import type { FailuresView, FailureView, StepView, TraceBrief, TraceView } from "../ui/views.ts";
import { shorten } from "../values/json-encode.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";
import { grouped } from "./progress.ts";
import { aligned } from "./table.ts";
import { type ViewsFlags, viewsSession } from "./views-session.ts";

const SHORT_ID_LENGTH = 12;
const MAX_VALUES_LENGTH = 80;
const UNKNOWN_HOLDER = "no task held it any more";

interface TraceFlags extends ViewsFlags {
  readonly count: number;
  readonly failed?: boolean;
  readonly messageId?: string;
}

/** `shamal trace`. */
export function traceCommand(
  topology: string,
  trace: string | undefined,
  flags: TraceFlags,
  output: Output,
): Promise<number> {
  const { count, messageId } = flags;
  const show = <View>(view: View, lines: (view: View) => string[]) =>
    printResult(...(flags.json ? [JSON.stringify(view)] : lines(view)));
  return viewsSession(topology, flags, output, async (views) => {
    if (trace !== undefined) return show(await views.trace({ topology, trace }), treeLines);
    if (!flags.failed) return show((await views.traces({ topology })).slice(0, count), listLines);
    const { causes, recent, gaps } = await views.failures({ topology, messageId });
    for (const message of gaps) output.problem("warn", { message });
    if (messageId === undefined) return show({ causes, recent: recent.slice(0, count), gaps }, failuresLines);
    const none = [`No failure of the message ${messageId} is among the latest.`];
    return show(recent.slice(0, count), (all) => (all.length > 0 ? all.flatMap(failureLines) : none));
  });
}

function listLines(traces: readonly TraceBrief[]): string[] {
  if (traces.length === 0) return ["No tuple has been traced yet. shamal.trace.per.sec says how many are."];
  const rows = traces.map(({ id, timeMs, spout, outcome, durationMs }) => [
    ...[id.slice(0, SHORT_ID_LENGTH), clockTime(new Date(timeMs)), spout, outcome],
    timeText(durationMs),
  ]);
  return withValues([["trace", "time", "spout", "outcome", "took"], ...rows], traces);
}

function treeLines({ id, messageId, steps, gaps }: TraceView): string[] {
  const rowOf = ({ depth, component, task, worker, emittedMs, takenMs, settledMs, outcome }: StepView) => [
    ...[`${"  ".repeat(depth)}${component}:${task}`, worker, timeText(emittedMs)],
    timeText(depth === 0 || takenMs === undefined ? undefined : takenMs - emittedMs),
    timeText(settledMs === undefined || takenMs === undefined ? undefined : settledMs - takenMs),
    outcome,
  ];
  const table = withValues([["task", "worker", "emitted at", "waited", "took", "outcome"], ...steps.map(rowOf)], steps);
  return [`trace ${id}${messageId === undefined ? "" : `, message ${messageId}`}`, ...table, ...gaps];
}

function failuresLines({ causes, recent, gaps }: FailuresView): string[] {
  if (causes.length === 0)
    return [gaps.length > 0 ? "The other workers know of no failure." : "No tuple has failed or timed out."];
  const counts = causes.map(
    ({ spout, isTimeout, blame, count }) =>
      `${grouped(count)} from ${spout} ${isTimeout ? "timed out" : "failed"}: ${blame?.sentence ?? UNKNOWN_HOLDER}`,
  );
  return [...counts, "", ...recent.flatMap(failureLines)];
}

function failureLines({ timeMs, spout, spoutTask, messageId, isTimeout, ageMs, blames, trace }: FailureView): string[] {
  const what = `${isTimeout ? "timed out" : "failed"} after ${durationText(ageMs)}`;
  const sampled = trace === undefined ? "" : ` (trace ${trace.slice(0, SHORT_ID_LENGTH)})`;
  const reasons = blames.flatMap(({ sentence, tuple, error }) => [
    `  ${sentence}${tuple === undefined ? "" : `: ${tuple}`}`,
    ...(error === undefined ? [] : printableLines(error).map((line) => `    | ${line}`)),
  ]);
  const head = `${clockTime(new Date(timeMs))} [${spout}:${spoutTask}] message ${messageId} ${what}${sampled}`;
  return [head, ...(reasons.length > 0 ? reasons : [`  ${UNKNOWN_HOLDER}`])];
}

function withValues(rows: readonly (readonly string[])[], items: readonly { readonly values: string }[]): string[] {
  return aligned(rows).map(
    (line, index) => `${line}  ${shorten(items[index - 1]?.values ?? "values", MAX_VALUES_LENGTH)}`,
  );
}

function timeText(ms: number | undefined): string {
  return ms === undefined ? "-" : ms <= 0 ? "0" : durationText(ms);
}
