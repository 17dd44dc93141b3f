import type { Emitted, Spout, SpoutOutput, TaskContext } from "./component.ts";
import {
  type Declaration,
  type FieldList,
  type SpoutDefinition,
  type StreamsOf,
  spout,
  strayOption,
} from "./definition.ts";
import { describe } from "./describe.ts";

type DefaultStream<Outputs> = StreamsOf<Outputs, unknown>;
type Item<Outputs> = Emitted<DefaultStream<Outputs>[keyof DefaultStream<Outputs>]>;
type Source<T> = AsyncIterable<T> | Iterable<T>;

export interface IterableSpoutOptions<Outputs> extends Pick<Declaration<Outputs, never>, "config"> {
  readonly outputs: Outputs;
  /** Called once per task. Each item is one tuple. A `ReadableStream` is an async iterable. */
  source(context: TaskContext): Source<NoInfer<Item<Outputs>>> | Promise<Source<NoInfer<Item<Outputs>>>>;
  /** The pause before an item's first replay, doubled for each further one. Default 100. */
  readonly replayDelayMs?: number;
  /** Default 10,000. */
  readonly maxReplayDelayMs?: number;
}

/** A spout that tracks each item of a source, replays those that fail, and finishes when all are acked. */
export function iterableSpout<const Outputs extends FieldList>(
  options: IterableSpoutOptions<Outputs>,
): SpoutDefinition<DefaultStream<Outputs>> {
  const { outputs, config = {} } = options;
  const create = (context: TaskContext) => new IterableSpout(options as IterableSpoutOptions<FieldList>, context);
  const fault =
    strayOption(options, ["outputs", "config", "source", "replayDelayMs", "maxReplayDelayMs"]) ??
    (typeof options.source === "function" ? undefined : `has the source ${describe(options.source)}. ${SOURCE_SHAPE}.`);
  const definition = spout<FieldList, never, Delivery>({ outputs, config, create });
  return { ...definition, fault: fault ?? definition.fault } as SpoutDefinition<DefaultStream<Outputs>>;
}

const SOURCE_SHAPE = "It must be a function that returns an iterable, an async iterable or a ReadableStream";

/** Reading pauses at this many, or a bolt that fails everything would pull the whole source into memory. */
const MAX_WAITING_REPLAYS = 10_000;

/** An item on its way through the topology. It is its own message id. */
class Delivery {
  readonly item: Item<FieldList>;
  failures = 0;
  dueMs = 0;

  constructor(item: Item<FieldList>) {
    this.item = item;
  }
}

type Out = SpoutOutput<DefaultStream<FieldList>, Delivery>;

class IterableSpout implements Spout<DefaultStream<FieldList>, Delivery> {
  readonly #options: IterableSpoutOptions<FieldList>;
  readonly #context: TaskContext;
  #iterator: AsyncIterator<Item<FieldList>> | Iterator<Item<FieldList>> | undefined;
  #replays: Delivery[] = [];
  #nextReplayMs = Number.POSITIVE_INFINITY;
  #unacked = 0;
  #active = false;
  #reading = false;
  #exhausted = false;

  constructor(options: IterableSpoutOptions<FieldList>, context: TaskContext) {
    this.#options = options;
    this.#context = context;
  }

  async open(): Promise<void> {
    const source = await this.#options.source(this.#context);
    if (
      typeof source !== "object" ||
      source === null ||
      !(Symbol.asyncIterator in source || Symbol.iterator in source)
    ) {
      throw new TypeError(`its source returned ${describe(source)}. ${SOURCE_SHAPE}`);
    }
    this.#iterator = Symbol.asyncIterator in source ? source[Symbol.asyncIterator]() : source[Symbol.iterator]();
  }

  activate(): void {
    this.#active = true;
  }

  deactivate(): void {
    this.#active = false;
  }

  next(out: Out): void {
    if (this.#context.now() >= this.#nextReplayMs) this.#replayDue(out);
    // Reading goes on beside `next`, so a source that is waiting for data holds no replay back.
    if (!this.#reading && !this.#exhausted) void this.#read(out);
  }

  /** Has a drain wait for the item, which the source may already have taken from a queue. */
  isFetching(): boolean {
    return this.#reading;
  }

  ack(_delivery: Delivery, out: Out): void {
    this.#unacked--;
    this.#finishIfDone(out);
  }

  /** For traces and failures. */
  nameOf({ item }: Delivery): unknown {
    return item;
  }

  fail(delivery: Delivery): void {
    const { replayDelayMs = 100, maxReplayDelayMs = 10_000 } = this.#options;
    delivery.dueMs = this.#context.now() + Math.min(replayDelayMs * 2 ** delivery.failures++, maxReplayDelayMs);
    this.#replays.push(delivery);
    this.#nextReplayMs = Math.min(this.#nextReplayMs, delivery.dueMs);
  }

  async close(): Promise<void> {
    const closing = this.#iterator?.return?.();
    // `return` waits behind a read in progress, which may never end.
    if (this.#reading) Promise.resolve(closing).catch(() => {});
    else await closing;
  }

  #replayDue(out: Out): void {
    const now = this.#context.now();
    const waiting: Delivery[] = [];
    this.#nextReplayMs = Number.POSITIVE_INFINITY;
    for (const delivery of this.#replays) {
      if (delivery.dueMs <= now && out.credit > 0) {
        out.emit(delivery.item, { id: delivery });
      } else {
        waiting.push(delivery);
        this.#nextReplayMs = Math.min(this.#nextReplayMs, delivery.dueMs);
      }
    }
    this.#replays = waiting;
  }

  async #read(out: Out): Promise<void> {
    this.#reading = true;
    try {
      for (let turn = out.credit; turn > 0 && this.#active && this.#replays.length < MAX_WAITING_REPLAYS; turn--) {
        const result = await this.#iterator?.next();
        if (this.#context.signal.aborted) break;
        if (!result || result.done) {
          this.#exhausted = true;
          this.#finishIfDone(out);
          break;
        }
        this.#unacked++;
        out.emit(result.value, { id: new Delivery(result.value) });
        if (out.credit === 0) break;
      }
    } catch (error) {
      // A restart would read the source from its beginning and repeat every item.
      if (!this.#context.signal.aborted) this.#context.abort(error);
      this.#exhausted = true;
    }
    this.#reading = false;
  }

  #finishIfDone(out: Out): void {
    if (this.#exhausted && this.#unacked === 0) out.finish();
  }
}
