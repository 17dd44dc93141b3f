// A worker knows only the secrets of its own components, so what it has found is masked before it leaves that worker.
import type { TaskFigures } from "../engine/insight/figures.ts";
import type { Blame, Span } from "../engine/insight/findings.ts";
import { mask } from "./mask.ts";

export function maskedBlame(blame: Blame): Blame {
  const { tuple, error } = blame;
  return { ...blame, ...(tuple && { tuple: mask(tuple) }), ...(error && { error: mask(error) }) };
}

export function maskedSpan(span: Span): Span {
  const { values, messageId } = span;
  return { ...span, values: mask(values), ...(messageId && { messageId: mask(messageId) }) };
}

export function maskedFigures(task: TaskFigures): TaskFigures {
  return { ...task, metrics: task.metrics.map((metric) => ({ ...metric, name: mask(metric.name) })) };
}
