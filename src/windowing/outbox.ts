import type { Cancel } from "../engine/clock.ts";
import type { HostBoltOutput, HostContext } from "../engine/hosting.ts";
import type { Root, Verdict } from "../engine/ledger.ts";
import type { Result } from "./journal.ts";

const [FIRST_PAUSE_MS, MAX_PAUSE_MS] = [50, 30_000];
/** A run that is ending waits for this many repeats of a result, which take 1.5 s. */
const AWAITED_REPEATS = 5;
const MAX_FAILING = 1000;

export interface OutboxHooks {
  delivered(result: Result): void;
  failed(result: Result, pauseMs: number): void;
}

/** The inputs of a window were acked long ago, so it is the spout of its results: it repeats each until it is acked. */
export class Outbox {
  readonly #context: HostContext;
  readonly #out: HostBoltOutput;
  readonly #hooks: OutboxHooks;
  /** Oldest first. */
  readonly #sent = new Map<Result, { root?: Root; readonly sinceMs: number }>();
  readonly #failures = new Map<Result, number>();
  readonly #pauses = new Map<Result, Cancel>();
  /** Of the results acked since the last `timeOut`, when the first was sent. */
  #earliestAckedMs = Number.POSITIVE_INFINITY;
  #progressMs = Number.NEGATIVE_INFINITY;
  #isClosed = false;

  constructor(context: HostContext, out: HostBoltOutput, hooks: OutboxHooks) {
    this.#context = context;
    this.#out = out;
    this.#hooks = hooks;
  }

  get hasRoom(): boolean {
    return this.#failures.size < MAX_FAILING;
  }

  /** No repeat is coming that is worth waiting for. */
  get isAtRest(): boolean {
    for (const result of this.#pauses.keys()) if ((this.#failures.get(result) ?? 0) <= AWAITED_REPEATS) return false;
    return true;
  }

  send(result: Result): void {
    const flight: { root?: Root; sinceMs: number } = { sinceMs: this.#context.now() };
    this.#sent.set(result, flight);
    flight.root = this.#out.sendTracked(result.values, (verdict) => this.#conclude(result, verdict));
  }

  /** Results that fired together may queue for long, so time counts only while no result ahead of the oldest is acked. */
  timeOut(): void {
    const { settings } = this.#context;
    const limitMs = this.#context.now() - 1000 * settings["topology.message.timeout.secs"];
    const [oldest] = this.#sent.values();
    if (oldest && this.#earliestAckedMs <= oldest.sinceMs) this.#progressMs = this.#context.now();
    this.#earliestAckedMs = Number.POSITIVE_INFINITY;
    if (!settings["topology.enable.message.timeouts"]) return;
    for (const { root, sinceMs } of this.#sent.values()) {
      if (Math.max(sinceMs, this.#progressMs) > limitMs) return;
      root?.settle("faulted");
    }
  }

  /** Returns the results that have failed, and those that are merely without a verdict. */
  close(): { failing: Result[]; unanswered: Result[] } {
    this.#isClosed = true;
    for (const cancel of this.#pauses.values()) cancel();
    const unanswered = [...this.#sent.keys()].filter((result) => !this.#failures.has(result));
    return { failing: [...this.#failures.keys()], unanswered };
  }

  #conclude(result: Result, verdict: Verdict): void {
    if (this.#isClosed) return;
    const sinceMs = this.#sent.get(result)?.sinceMs ?? 0;
    this.#sent.delete(result);
    if (verdict === "acked") {
      this.#earliestAckedMs = Math.min(this.#earliestAckedMs, sinceMs);
      this.#failures.delete(result);
      this.#hooks.delivered(result);
      return;
    }
    const failures = this.#failures.get(result) ?? 0;
    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** failures, MAX_PAUSE_MS);
    const repeat = () => {
      this.#pauses.delete(result);
      this.send(result);
    };
    this.#failures.set(result, failures + 1);
    this.#pauses.set(result, this.#context.clock.after(pauseMs, repeat));
    this.#hooks.failed(result, pauseMs);
  }
}
