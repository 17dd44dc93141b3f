import { describeError, ExplainedError } from "../../engine/errors.ts";
import type { HostBoltOutput, HostContext, HostedBolt } from "../../engine/hosting.ts";
import { describeTuple } from "../../engine/observer.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import type { AnyTuple, BoltCode, Config, Tuple } from "../../topology/component.ts";
import { type BoltDefinition, bolt } from "../../topology/definition.ts";
import type { RowSink, SinkBolt } from "../../trident/operators/sink.ts";
import { preview } from "../../values/json-encode.ts";
import { chunksOf } from "./chunks.ts";
import { inLanes } from "./lanes.ts";
import { setAside } from "./set-aside.ts";

/** Writes tuples somewhere, many at a time. */
export interface Sink<Item> {
  /** A throw sends that tuple to the dead-letter file, or without one fails it. */
  encode(tuple: AnyTuple): Item;
  /**
   * Resolves once the items are safe, and their tuples are then acked. It may give, by index, an error for each item that
   * was refused for good; those go the way of a throw in `encode`. A rejection fails them all, so wait out an outage with
   * `retrying`. Calls overlap only as `concurrency` allows.
   */
  write(items: readonly Item[]): Promise<readonly unknown[] | undefined> | Promise<void>;
  close(): void | Promise<void>;
}

export interface BatchedSinkOptions<Item> {
  /** The most tuples in one write. No more are taken while that many wait. */
  readonly batchSize: number;
  /** How many writes may be under way. Default 1, which keeps them in order. */
  readonly concurrency?: number;
  readonly config?: Config;
  open(context: HostContext): Promise<Sink<Item>>;
}

/** A bolt whose batch is what arrived during the write before, so it waits for no timer. */
export function batchedSink<Item>(options: BatchedSinkOptions<Item>): BoltDefinition<unknown> {
  const create = (context: unknown) => new BatchedSink(options, context as HostContext) as never;
  const definition = bolt<unknown>({ config: options.config ?? {}, create });
  return { ...definition, code: { ...(definition.code as BoltCode), isSink: true } };
}

class BatchedSink<Item> implements HostedBolt, SinkBolt {
  readonly #options: BatchedSinkOptions<Item>;
  readonly #context: HostContext;
  #out!: HostBoltOutput;
  #sink: Sink<Item> | undefined;
  #tuples: EngineTuple[] = [];
  #items: Item[] = [];
  readonly #writes = new Set<Promise<void>>();

  constructor(options: BatchedSinkOptions<Item>, context: HostContext) {
    this.#options = options;
    this.#context = context;
  }

  async prepare(out: HostBoltOutput): Promise<void> {
    this.#out = out;
    this.#sink = await this.#options.open(this.#context);
  }

  async openForRows(): Promise<RowSink> {
    const sink = await this.#options.open(this.#context);
    const { batchSize, concurrency = 1 } = this.#options;
    const write = (tuples: readonly AnyTuple[]) =>
      inLanes(chunksOf(tuples, batchSize), concurrency, (chunk) => this.#writeRows(sink, chunk));
    return { write, close: () => sink.close() };
  }

  execute(given: Tuple): void {
    const tuple = given as AnyTuple as EngineTuple;
    try {
      this.#items.push((this.#sink as Sink<Item>).encode(tuple));
      this.#tuples.push(tuple);
    } catch (error) {
      this.#refuse(tuple, error);
    }
    if (this.#tuples.length < this.#options.batchSize) return;
    this.#out.accept(false);
    this.flush();
  }

  tick(): void {}

  flush(): void {
    if (this.#writes.size >= (this.#options.concurrency ?? 1) || this.#tuples.length === 0) return;
    const [tuples, items] = [this.#tuples, this.#items];
    [this.#tuples, this.#items] = [[], []];
    this.#out.accept(true);
    const write: Promise<void> = this.#write(tuples, items).then(() => {
      this.#writes.delete(write);
      this.flush();
    });
    this.#writes.add(write);
  }

  caughtUp(): boolean {
    this.flush();
    return this.#writes.size === 0;
  }

  async cleanup(): Promise<void> {
    while (!this.caughtUp()) await Promise.all(this.#writes);
    await this.#sink?.close();
  }

  async #write(tuples: readonly EngineTuple[], items: readonly Item[]): Promise<void> {
    try {
      const refusals = await (this.#sink as Sink<Item>).write(items);
      for (const [index, tuple] of tuples.entries()) {
        if (refusals?.[index]) this.#refuse(tuple, refusals[index]);
        else this.#out.settle(tuple, "acked");
      }
    } catch (error) {
      this.#context.log.recurringError(error);
      for (const tuple of tuples) this.#out.settle(tuple, "faulted");
    }
  }

  /** A row that can be neither written nor set aside fails its batch. */
  async #writeRows(sink: Sink<Item>, given: readonly AnyTuple[]): Promise<void> {
    const [tuples, items]: [AnyTuple[], Item[]] = [[], []];
    const refuse = (tuple: AnyTuple, error: unknown) => {
      if (setAside(tuple, error, this.#context)) return;
      const fix = "To set such rows aside, set shamal.dead.letter.file";
      throw new ExplainedError(`cannot write the row ${preview(tuple.values)}: ${describeError(error)}. ${fix}`);
    };
    for (const tuple of given) {
      try {
        items.push(sink.encode(tuple));
        tuples.push(tuple);
      } catch (error) {
        refuse(tuple, error);
      }
    }
    const refusals = items.length > 0 ? await sink.write(items) : undefined;
    for (const [index, error] of (refusals ?? []).entries()) if (error) refuse(tuples[index] as AnyTuple, error);
  }

  #refuse(tuple: EngineTuple, error: unknown): void {
    const isSetAside = setAside(tuple, error, this.#context);
    this.#context.log.recurringError(error, () => `${isSetAside ? "set aside" : "failed"} ${describeTuple(tuple)}: `);
    this.#out.settle(tuple, isSetAside ? "acked" : "faulted");
  }
}
