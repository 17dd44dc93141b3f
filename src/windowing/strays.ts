import { plural } from "../engine/errors.ts";
import type { HostBoltOutput, HostContext } from "../engine/hosting.ts";
import { LogBudget } from "../engine/log-budget.ts";
import { describeTuple } from "../engine/observer.ts";
import type { EngineTuple } from "../engine/tuple.ts";
import { sourceOf } from "../values/admit.ts";
import { mapOf, type Row } from "./contents.ts";
import { isoText } from "./timestamps.ts";

export const STRAY_STREAMS = { late: ["tuple", "watermark"], rejected: ["tuple", "reason"] } as const;

const [LOG_BURST, LOGS_PER_SEC] = [10, 0.1];

/** Tuples that go into no window. A replay would fare no better, so each is reported, and sent on a stream. */
export class Strays {
  readonly #context: HostContext;
  readonly #out: HostBoltOutput;
  readonly #kinds = {
    late: { count: 0, budget: new LogBudget(LOG_BURST, LOGS_PER_SEC) },
    rejected: { count: 0, budget: new LogBudget(LOG_BURST, LOGS_PER_SEC) },
  };

  constructor(context: HostContext, out: HostBoltOutput) {
    this.#context = context;
    this.#out = out;
  }

  late(tuple: EngineTuple, watermarkMs: number): void {
    const watermark = isoText(watermarkMs);
    const why = `the watermark was already at ${watermark}. Raise "time.lag" to wait longer`;
    this.#divert("late", tuple, watermark, why);
  }

  reject(tuple: EngineTuple, reason: string): void {
    this.#divert("rejected", tuple, reason, reason);
  }

  sumUp(): void {
    for (const [stream, { count }] of Object.entries(this.#kinds)) {
      if (count > 0) this.#context.log.warn(`in all, ${plural(count, `${stream} tuple`)} went into no window`);
    }
  }

  #divert(stream: keyof typeof STRAY_STREAMS, tuple: EngineTuple, detail: string, why: string): void {
    const { log, clock } = this.#context;
    const kind = this.#kinds[stream];
    kind.count++;
    if (kind.budget.spend(1, clock.now())) log.warn(`${describeTuple(tuple)} is ${stream}: ${why}`);
    const values = (sourceOf(tuple.values) ?? tuple.values) as Row;
    this.#out.send([mapOf(tuple.fields, values), detail], stream, undefined, tuple);
  }
}
