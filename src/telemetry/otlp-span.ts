import type { Attributes, HrTime, SpanKind, SpanStatusCode } from "@opentelemetry/api";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import type { Span } from "../engine/insight/findings.ts";
import { mask } from "../secrets/mask.ts";

// The API's enums, which only types are imported of.
const PRODUCER: SpanKind.PRODUCER = 3;
const CONSUMER: SpanKind.CONSUMER = 4;
const UNSET: SpanStatusCode.UNSET = 0;
const ERROR: SpanStatusCode.ERROR = 2;
const SAMPLED = 1;

export interface SpanSetting {
  readonly component: string;
  readonly resource: ReadableSpan["resource"];
  /** When a span that has not ended is given up, and why. */
  readonly cutOff: { readonly timeMs: number; readonly reason: string };
}

/** A span as the SDK's exporters take it. The SDK's tracer is no use here, since ids and times are already given. */
export function otlpSpan(span: Span, { component, resource, cutOff }: SpanSetting): ReadableSpan {
  const { trace: traceId, id, parent, emittedMs, takenMs, settledMs, messageId } = span;
  const verdict = span.isTimeout ? "timed out" : span.verdict;
  const contextOf = (spanId: string) => ({ traceId, spanId, traceFlags: SAMPLED });
  // It may have begun by the clock of another machine.
  const endMs = Math.max(emittedMs, settledMs ?? cutOff.timeMs);
  const open = `${takenMs === undefined && parent !== undefined ? "still queued" : "no verdict"} ${cutOff.reason}`;
  const failure = settledMs === undefined ? open : verdict === "acked" ? undefined : verdict;
  const attributes: Attributes = {
    "shamal.component": component,
    "shamal.task": span.task,
    "shamal.stream": span.stream,
    "shamal.values": mask(span.values),
    ...(messageId !== undefined && { "shamal.message.id": mask(messageId) }),
    ...(verdict !== undefined && { "shamal.verdict": verdict }),
    ...(takenMs !== undefined && { "shamal.queued.ms": Math.max(0, takenMs - emittedMs) }),
    ...(span.isCut && { "shamal.cut": true }),
  };
  return {
    name: component,
    kind: parent === undefined ? PRODUCER : CONSUMER,
    spanContext: () => contextOf(id),
    ...(parent !== undefined && { parentSpanContext: contextOf(parent) }),
    startTime: hrTime(emittedMs),
    endTime: hrTime(endMs),
    duration: hrTime(endMs - emittedMs),
    status: failure === undefined ? { code: UNSET } : { code: ERROR, message: failure },
    attributes,
    events: takenMs === undefined ? [] : [{ name: "taken", time: hrTime(takenMs) }],
    ...{ links: [], ended: true, resource, instrumentationScope: { name: "shamal" } },
    ...{ droppedAttributesCount: 0, droppedEventsCount: 0, droppedLinksCount: 0 },
  };
}

function hrTime(ms: number): HrTime {
  return [Math.floor(ms / 1000), Math.floor((ms % 1000) * 1e6)];
}
