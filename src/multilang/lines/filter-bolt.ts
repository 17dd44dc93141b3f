import { Buffer } from "node:buffer";
import { StartError } from "../../engine/errors.ts";
import type { HostBoltOutput, HostContext, HostedBolt } from "../../engine/hosting.ts";
import { describeTuple } from "../../engine/observer.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import type { AnyTuple } from "../../topology/component.ts";
import { subprocessTimeoutSecs } from "../../topology/settings.ts";
import type { LineFormat } from "../../topology/spec.ts";
import { admit } from "../../values/admit.ts";
import { type Exact, ValueError } from "../../values/value.ts";
import { type ChildEnd, childError } from "../child-error.ts";
import { setAsideIfPoison } from "../dead-letter.ts";
import { Job, type JobOptions } from "../job.ts";
import { Suspects } from "../suspects.ts";
import { lineOf, valuesOf } from "./format.ts";
import { LineReader } from "./line-reader.ts";
import { succeeded } from "./success.ts";

const FIRST_BATCH = 4;
const MAX_BATCH = 8192;
const MAX_BATCH_LENGTH = 2 ** 20;
/** Batches grow while a run is quicker than this, so that a slow filter's tuples do not time out in one. */
const QUICK_RUN_MS = 250;

export interface LineOptions extends JobOptions {
  readonly format: LineFormat;
  readonly maxBatch?: number | undefined;
  /** Of the stream `default`, if there is one. */
  readonly fields: readonly string[] | undefined;
}

interface Input {
  readonly tuple: EngineTuple;
  readonly line: string;
}

type Outcome = { readonly rows: readonly (readonly Exact[])[] } | { readonly end: ChildEnd };

/**
 * A Unix filter as a bolt. Filters buffer their output and do not say which line caused it, so each batch gets
 * a process of its own: its exit shows that all the output has come, and its status is the batch's verdict.
 */
export class FilterBolt implements HostedBolt {
  readonly #context: HostContext;
  readonly #options: LineOptions;
  readonly #suspects = new Suspects();
  #out!: HostBoltOutput;
  #waiting: Input[] = [];
  #waitingLength = 0;
  #batchSize = FIRST_BATCH;
  #running: Promise<void> | undefined;

  constructor(context: HostContext, options: LineOptions) {
    this.#context = context;
    this.#options = options;
  }

  /** A run on no input shows a missing program or a syntax error before any tuple is at stake. */
  async prepare(out: HostBoltOutput): Promise<void> {
    this.#out = out;
    const outcome = await this.#filter([]);
    if ("end" in outcome) throw new StartError(childError(outcome.end, [["input", "none, as a trial"]]).message);
  }

  execute(given: AnyTuple): void {
    const tuple = given as EngineTuple;
    try {
      const line = `${lineOf(tuple.values, tuple.fields, this.#options.format)}\n`;
      this.#waiting.push({ tuple, line });
      this.#waitingLength += line.length;
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      this.#blame(tuple, error.message);
    }
    if (this.#waiting.length >= this.#batchSize || this.#waitingLength >= MAX_BATCH_LENGTH) this.#out.accept(false);
  }

  tick(): void {}

  flush(): void {
    if (this.#running || this.#waiting.length === 0) return;
    const [batch, startMs] = [this.#waiting, this.#context.clock.now()];
    this.#waiting = [];
    this.#waitingLength = 0;
    this.#out.accept(true);
    this.#running = this.#process(batch).then(async () => {
      const tookMs = this.#context.clock.now() - startMs;
      const quick = tookMs < QUICK_RUN_MS;
      this.#context.meter.worked(tookMs);
      this.#context.meter.finished(batch.length, tookMs);
      this.#batchSize = quick
        ? Math.min(Math.max(this.#batchSize, 4 * batch.length), this.#options.maxBatch ?? MAX_BATCH)
        : Math.ceil(batch.length / 2);
      await this.#out.ready();
      this.#running = undefined;
      this.flush();
    });
  }

  caughtUp(): boolean {
    return this.#running === undefined && this.#waiting.length === 0;
  }

  /** A batch that fails is halved, until the tuples that cause it stand alone. */
  async #process(batch: readonly Input[]): Promise<void> {
    const outcome = await this.#filter(batch);
    if (this.#options.signal.aborted) return;
    const tuples = batch.map(({ tuple }) => tuple);
    if ("rows" in outcome) {
      this.#out.sendJointly(outcome.rows, tuples);
      for (const tuple of tuples) {
        this.#suspects.acquit(tuple);
        this.#out.settle(tuple, "acked");
      }
    } else if (batch.length === 1 && !outcome.end.cause.startsWith("cannot start")) {
      this.#blame(tuples[0] as EngineTuple, childError(outcome.end).message);
    } else if (/^(hung|cannot start)/.test(outcome.end.cause)) {
      for (const tuple of tuples) this.#fail(tuple, childError(outcome.end).message);
    } else {
      await this.#process(batch.slice(0, batch.length >> 1));
      await this.#process(batch.slice(batch.length >> 1));
    }
  }

  async #filter(batch: readonly Input[]): Promise<Outcome> {
    const { settings, clock } = this.#context;
    const maxBytes = settings["shamal.multilang.max.frame.bytes"];
    const chunks: Buffer[] = [];
    let bytes = 0;
    const job: Job = new Job(this.#options, batch.map(({ line }) => line).join(""), (chunk) => {
      bytes += chunk.length;
      if (bytes <= maxBytes) chunks.push(Buffer.from(chunk));
      else job.dismiss({ cause: `wrote more than ${maxBytes} bytes`, fix: "raise shamal.multilang.max.frame.bytes" });
    });
    const secs = subprocessTimeoutSecs(settings);
    const hang = { cause: `hung: it had not exited after ${secs} s`, fix: HANG_FIX };
    const cancel = clock.after(secs * 1000, () => job.dismiss(hang));
    const end = await job.ended.finally(cancel);
    if (!succeeded(end)) return { end };
    try {
      return { rows: batch.length === 0 ? [] : this.#rowsOf(chunks, maxBytes) };
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      return { end: { ...end, cause: `wrote what cannot be emitted: ${error.message}` } };
    }
  }

  #rowsOf(chunks: readonly Buffer[], maxLength: number): (readonly Exact[])[] {
    const { fields, format } = this.#options;
    const reader = new LineReader(maxLength);
    const lines = [...chunks, undefined].flatMap((chunk) => [...reader.read(chunk)]);
    if (fields === undefined) {
      for (const line of lines) this.#context.log.write("info", line, "stdout");
      return [];
    }
    const rows = lines.map((line) => valuesOf(line, fields, format)).filter((row) => row !== undefined);
    return rows.map((row) => admit(row, this.#context.settings["shamal.value.max.depth"]));
  }

  /** For a failure that this tuple alone has caused, and that its replays will cause again. */
  #blame(tuple: EngineTuple, reason: string): void {
    const now = this.#context.clock.now();
    this.#suspects.forgetOld(now);
    this.#suspects.implicate([tuple], tuple, now);
    const fate = setAsideIfPoison(tuple, reason, this.#suspects, this.#context, this.#out);
    this.#fail(tuple, fate === undefined ? reason : `${reason}\n  poison: ${fate}`);
  }

  #fail(tuple: EngineTuple, reason: string): void {
    this.#context.log.recurringError(reason, () => `failed ${describeTuple(tuple)}: `);
    this.#out.settle(tuple, "faulted");
  }
}

const HANG_FIX =
  "a filter must exit at the end of its input. If it needs longer, raise topology.subprocess.timeout.secs";
