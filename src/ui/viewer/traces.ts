import type { Span } from "../../engine/insight/findings.ts";
import { MAX_SPANS_PER_TRACE } from "../../engine/insight/tracer.ts";
import type { StepView, TraceBrief, TraceView } from "../views.ts";
import type { Names } from "./names.ts";

export function traceBrief(root: Span, names: Names): TraceBrief {
  const { trace: id, task, messageId, values, emittedMs, settledMs, verdict } = root;
  const isUntracked = settledMs !== undefined && verdict === undefined;
  return {
    ...{ id, spout: names.componentOf(task), messageId, values, timeMs: emittedMs },
    durationMs: verdict && (settledMs as number) - emittedMs,
    outcome: isUntracked ? "untracked" : (verdictOf(root) ?? "open"),
  };
}

/** Joins the parts of a tree that its workers have kept. */
export function traceView(root: Span, parts: readonly Span[], names: Names, silences: readonly string[]): TraceView {
  const spans = new Map<string, Span>();
  for (const span of parts) if (!span.hasLeft || !spans.has(span.id)) spans.set(span.id, span);
  const below = new Map<string | undefined, Span[]>();
  for (const span of [...spans.values()].sort((a, b) => a.emittedMs - b.emittedMs)) {
    below
      .set(span.parent, below.get(span.parent) ?? [])
      .get(span.parent)
      ?.push(span);
  }
  const brief = traceBrief(spans.get(root.id) ?? root, names);
  const since = (timeMs: number | undefined) => timeMs && Math.max(0, timeMs - root.emittedMs);
  const stepsFrom = (span: Span, depth: number): StepView[] => {
    const { id, task, stream, values } = span;
    const unsettled = span.takenMs === undefined ? "queued" : "held";
    const step: StepView = {
      ...{ id, depth, task, stream, values, component: names.componentOf(task), worker: names.workerOf(task) },
      ...{ emittedMs: since(span.emittedMs) as number, settledMs: since(span.settledMs) },
      takenMs: depth === 0 ? 0 : since(span.takenMs),
      outcome: depth === 0 ? brief.outcome : (verdictOf(span) ?? unsettled),
    };
    return [step, ...(below.get(id) ?? []).flatMap((each) => stepsFrom(each, depth + 1))];
  };
  const all = [...spans.values()];
  const gaps = [
    ...silences,
    ...(all.some(({ isCut }) => isCut)
      ? [`A worker keeps ${MAX_SPANS_PER_TRACE} steps of a trace, and this has more.`]
      : []),
    ...(all.some(({ hasLeft }) => hasLeft)
      ? ["Some steps went to a worker that has not got them yet, or no longer has them."]
      : []),
  ];
  return { ...brief, steps: stepsFrom(spans.get(root.id) ?? root, 0), gaps };
}

function verdictOf({ verdict, isTimeout }: Span): "acked" | "failed" | "timed out" | undefined {
  return verdict && (verdict === "acked" ? "acked" : isTimeout ? "timed out" : "failed");
}
