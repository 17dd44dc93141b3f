import { type Cancel, every } from "../../engine/clock.ts";
import { ExplainedError, plural } from "../../engine/errors.ts";
import type { HostContext, HostedSpout, HostSpoutOutput } from "../../engine/hosting.ts";
import type { Config } from "../../topology/component.ts";
import { type SpoutDefinition, spout } from "../../topology/definition.ts";
import { admit } from "../../values/admit.ts";
import { ERROR_STREAMS, type ErrorFields, Reject } from "./rejects.ts";
import { Replays, type RetryPolicy } from "./replays.ts";
import type { Delivery, Source } from "./source.ts";

const COMMIT_PERIOD_MS = 100;
/** Reading pauses at this many, or a bolt that fails everything would pull the whole source into memory. */
const MAX_WAITING_REPLAYS = 10_000;

export interface SourceSpoutOptions<Receipt> {
  readonly outputs: readonly string[];
  readonly retry: RetryPolicy;
  readonly config?: Config;
  open(context: HostContext): Promise<Source<Receipt>>;
}

export type RecordSpout<F> = SpoutDefinition<{ readonly default: F; readonly errors: ErrorFields }>;

/** A reliable spout: it replays what fails, tells its source what is acked, and has the stream `errors`. */
export function sourceSpout<F, Receipt>(options: SourceSpoutOptions<Receipt>): RecordSpout<F> {
  const { outputs, config = {} } = options;
  const create = (context: unknown) => new SourceSpout(options, context as HostContext) as never;
  return spout({ outputs, streams: ERROR_STREAMS, config, create }) as SpoutDefinition as RecordSpout<F>;
}

class SourceSpout<Receipt> implements HostedSpout {
  readonly #options: SourceSpoutOptions<Receipt>;
  readonly #context: HostContext;
  readonly #replays: Replays<Delivery<Receipt>>;
  #out!: HostSpoutOutput;
  #source: Source<Receipt> | undefined;
  #fresh: readonly Delivery<Receipt>[] = [];
  #taken = 0;
  #unacked = 0;
  #isActive = false;
  #isReading = false;
  #hasEnded = false;
  #committing: Promise<void> | undefined;
  #cancelCommits: Cancel | undefined;

  constructor(options: SourceSpoutOptions<Receipt>, context: HostContext) {
    this.#options = options;
    this.#context = context;
    this.#replays = new Replays(options.retry);
  }

  async open(out: HostSpoutOutput): Promise<void> {
    this.#out = out;
    const source = await this.#options.open(this.#context);
    if (this.#context.signal.aborted) return source.close();
    this.#source = source;
    if (source.commit) this.#cancelCommits = every(this.#context.clock, COMMIT_PERIOD_MS, () => this.#commit());
  }

  activate(): void {
    this.#isActive = true;
    this.#source?.setActive?.(true);
  }

  deactivate(): void {
    this.#isActive = false;
    this.#source?.setActive?.(false);
  }

  next(): void {
    this.#emitWhatFits();
    const isWanted =
      this.#taken === this.#fresh.length && this.#replays.size < MAX_WAITING_REPLAYS && this.#out.credit > 0;
    // Reading goes on beside `next`, so a source that is waiting for data holds no replay back.
    if (isWanted && !this.#isReading && !this.#hasEnded) this.#read().catch((error) => this.#crash(error));
  }

  ack(id: unknown): void {
    const { receipt, content } = id as Delivery<Receipt>;
    this.#source?.acked?.(receipt, content instanceof Reject);
    this.#settleOne();
  }

  fail(id: unknown): void {
    const delivery = id as Delivery<Receipt>;
    const { content, receipt } = delivery;
    if (this.#source?.handBack?.(receipt, delivery.failures + 1)) {
      this.#forget(delivery);
      return;
    }
    if (++delivery.failures > (this.#options.retry.limit ?? Number.POSITIVE_INFINITY) && !(content instanceof Reject)) {
      const values = admit(content, this.#context.settings["shamal.value.max.depth"]);
      const error = `it failed ${plural(delivery.failures, "time")}, which is past retry.limit`;
      delivery.content = new Reject(values, error, this.#source?.positionOf(receipt) ?? {});
    }
    this.#replays.add(delivery, delivery.failures, this.#context.now());
  }

  nameOf(id: unknown): unknown {
    return this.#source?.positionOf((id as Delivery<Receipt>).receipt);
  }

  async close(): Promise<void> {
    this.#isActive = false;
    this.#cancelCommits?.();
    const source = this.#source;
    this.#source = undefined;
    try {
      await this.#committing;
      await source?.commit?.();
    } finally {
      await source?.close();
    }
  }

  #settleOne(): void {
    if (--this.#unacked === 0 && this.#hasEnded) this.#out.finish();
  }

  #emitWhatFits(): void {
    const nowMs = this.#context.now();
    for (let credit = this.#out.credit; credit > 0; credit--) {
      const fresh = this.#taken < this.#fresh.length;
      const delivery = this.#replays.takeDue(nowMs) ?? (fresh ? this.#fresh[this.#taken++] : undefined);
      if (delivery === undefined) return;
      const { content } = delivery;
      if (this.#source?.takesBack?.(delivery)) this.#forget(delivery);
      else if (content instanceof Reject) content.emit(this.#out, delivery, this.#context);
      else this.#out.send(content, undefined, undefined, delivery);
    }
  }

  /** Its source will give it again, so its failure is no loss. */
  #forget(delivery: Delivery<Receipt>): void {
    this.#out.excuse(delivery);
    this.#settleOne();
  }

  async #read(): Promise<void> {
    this.#isReading = true;
    const deliveries = await this.#source?.read(this.#out.credit);
    this.#isReading = false;
    this.#hasEnded = deliveries === undefined;
    this.#fresh = deliveries ?? [];
    this.#taken = 0;
    this.#unacked += this.#fresh.length;
    if (this.#hasEnded && this.#unacked === 0) this.#out.finish();
    else if (this.#isActive && this.#fresh.length > 0) this.next();
  }

  #commit(): void {
    this.#committing ??= this.#source
      ?.commit?.()
      .catch((error) => this.#crash(error))
      .finally(() => {
        this.#committing = undefined;
      });
  }

  #crash(error: unknown): void {
    if (!this.#source) return;
    if (error instanceof FatalInput) this.#context.abort(error);
    else this.#context.crash(error);
  }
}

/** From a source's `read`: it stops the run, since a restart would only meet the same input again. */
export class FatalInput extends ExplainedError {}
