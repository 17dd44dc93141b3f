import { chunksOf } from "../connectors/shared/chunks.ts";
import { type Cancel, type Clock, every, within } from "../engine/clock.ts";
import type { Span } from "../engine/insight/findings.ts";
import type { Tracer } from "../engine/insight/tracer.ts";
import type { TaskLog } from "../engine/task-log.ts";
import type { OtlpLink } from "./otlp-link.ts";
import { otlpSpan } from "./otlp-span.ts";

const SWEEP_MS = 1000;
const MAX_WAITING_SPANS = 50_000;
const SPANS_PER_REQUEST = 512;
const LAST_FLUSH_MS = 2000;

export interface SpanExportOptions {
  readonly link: OtlpLink;
  readonly tracer: Tracer;
  /** By task id. */
  readonly components: ReadonlyMap<number, string>;
  readonly messageTimeoutMs: number;
  readonly clock: Clock;
  readonly log: TaskLog;
}

/** Sends this worker's spans to a collector once they have ended. No tuple ever waits for it. */
export class SpanExport {
  readonly #options: SpanExportOptions;
  readonly #cancelSweeps: Cancel;
  #waiting: Span[] = [];
  #sending: Promise<void> | undefined;
  #isDown = false;

  constructor(options: SpanExportOptions) {
    this.#options = options;
    options.tracer.onSpan = (span) => {
      if (this.#waiting.length < MAX_WAITING_SPANS) this.#waiting.push(span);
      else this.#warn("spans come faster than it takes them. Lower shamal.trace.per.sec");
    };
    this.#cancelSweeps = every(options.clock, SWEEP_MS, () => {
      // A sweep later, a spout's span has its own verdict of a timeout.
      this.#sending ??= this.#send(options.messageTimeoutMs + SWEEP_MS, "after the message timeout").finally(() => {
        this.#sending = undefined;
      });
    });
  }

  async close(): Promise<void> {
    const { clock, link } = this.#options;
    this.#cancelSweeps();
    const flushed = Promise.all([this.#sending, this.#send(Number.NEGATIVE_INFINITY, "when its worker stopped")]);
    if (!(await within(clock, this.#isDown ? LAST_FLUSH_MS / 10 : LAST_FLUSH_MS, flushed))) {
      this.#warn("it did not take the last ones in time. Check that it runs, and takes OTLP over HTTP");
    }
    link.close();
  }

  /** Sends the spans that have ended, and those that have been open for `patienceMs`. */
  async #send(patienceMs: number, reason: string): Promise<void> {
    const { link, tracer, components } = this.#options;
    const cutOff = { timeMs: tracer.now(), reason };
    const isDue = ({ settledMs, emittedMs }: Span) => settledMs !== undefined || cutOff.timeMs - emittedMs > patienceMs;
    const own = this.#waiting.filter(({ hasLeft }) => !hasLeft);
    this.#waiting = own.filter((span) => !isDue(span));
    const { resource } = link;
    const convert = (span: Span) => otlpSpan(span, { component: components.get(span.task) ?? "", resource, cutOff });
    for (const chunk of chunksOf(own.filter(isDue), SPANS_PER_REQUEST)) {
      const error = await link.send(chunk.map(convert));
      this.#isDown = error !== undefined;
      if (error) return this.#warn(`${reasonOf(error)}. Check that it runs, and takes OTLP over HTTP`);
    }
  }

  #warn(reason: string): void {
    const { log, link } = this.#options;
    log.warnOnce("otlp", `traces for the collector at ${link.address} are being dropped: ${reason}.`);
  }
}

/** An HTTP status is in `code`, and so is the cause of a failure to reach any of a host's addresses. */
function reasonOf({ message, code }: Error & { readonly code?: unknown }): string {
  return code === undefined || message.includes(String(code)) ? message : `${code} ${message}`.trim();
}
