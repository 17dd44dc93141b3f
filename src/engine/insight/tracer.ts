import { preview } from "../../values/json-encode.ts";
import type { Values } from "../../values/value.ts";
import type { Verdict } from "../ledger.ts";
import type { Random } from "../random.ts";
import type { EngineTuple } from "../tuple.ts";
import type { Span } from "./findings.ts";

/** In one worker. */
export const MAX_SPANS_PER_TRACE = 500;
const MAX_TRACES = 1000;
const MAX_SPANS = 10_000;

/** Keeps this worker's part of the latest sampled trees. A sampled tuple has its span as its context. */
export class Tracer {
  /** Hears of each span as it is made. */
  onSpan: ((span: Span) => void) | undefined;
  /** Milliseconds since 1970, with their fractions. */
  readonly now: () => number;
  readonly #random: Random;
  /** Oldest first. */
  readonly #traces = new Map<string, Span[]>();
  #spanCount = 0;

  constructor(now: () => number, random: Random) {
    this.now = now;
    this.#random = random;
  }

  begin(task: number, stream: string, values: Values, messageId: string | undefined): Span {
    const ids = { trace: this.#id() + this.#id(), id: this.#id() };
    const span = { ...ids, task, stream, values: preview(values), messageId, emittedMs: this.now() };
    this.#keep(span);
    return span;
  }

  /** The span of a delivery of `tuple` to `task`, unless the trace is full or forgotten. */
  branch(parent: Span, tuple: EngineTuple, task: number): Span | undefined {
    const { trace } = parent;
    if ((this.#traces.get(trace)?.length ?? MAX_SPANS_PER_TRACE) >= MAX_SPANS_PER_TRACE) {
      parent.isCut = true;
      return undefined;
    }
    const what = { stream: tuple.stream, values: preview(tuple.values) };
    return this.#keep({ trace, id: this.#id(), parent: parent.id, task, ...what, emittedMs: this.now() });
  }

  /** Goes on with a span that another worker began. */
  adopt(span: Span): Span | undefined {
    return (this.#traces.get(span.trace)?.length ?? 0) < MAX_SPANS_PER_TRACE ? this.#keep(span) : undefined;
  }

  end(span: Span, verdict: Verdict | undefined): void {
    span.settledMs = this.now();
    span.verdict = verdict;
  }

  /** One trace's spans, or else the spouts' span of every trace. */
  spans(trace?: string): readonly Span[] {
    if (trace !== undefined) return this.#traces.get(trace) ?? [];
    return [...this.#traces.values()].map(([first]) => first as Span).filter(({ parent }) => parent === undefined);
  }

  #keep(span: Span): Span {
    const spans = this.#traces.get(span.trace) ?? [];
    this.#traces.set(span.trace, spans);
    spans.push(span);
    this.#spanCount++;
    while (this.#traces.size > MAX_TRACES || this.#spanCount > MAX_SPANS) {
      const [id, oldest] = this.#traces.entries().next().value as [string, Span[]];
      this.#traces.delete(id);
      this.#spanCount -= oldest.length;
    }
    this.onSpan?.(span);
    return span;
  }

  #id(): string {
    const half = () => (this.#random.int32() >>> 0).toString(16).padStart(8, "0");
    return half() + half();
  }
}

export function spanOf(tuple: EngineTuple): Span {
  return tuple.context as Span;
}
