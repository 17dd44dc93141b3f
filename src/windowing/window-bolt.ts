import type { Cancel } from "../engine/clock.ts";
import { ExplainedError, plural, StartError } from "../engine/errors.ts";
import type { HostBoltOutput, HostContext, HostedBolt } from "../engine/hosting.ts";
import type { EngineTuple, Origin } from "../engine/tuple.ts";
import { Checkpointer } from "../state/checkpointer.ts";
import type { AnyTuple } from "../topology/component.ts";
import type { StateTable } from "../topology/state-store.ts";
import { sourceOf } from "../values/admit.ts";
import { hashValue } from "../values/hash.ts";
import { preview } from "../values/json-encode.ts";
import { partitionsOwnedBy } from "../values/partition.ts";
import { ValueError, type Values } from "../values/value.ts";
import { tellOfOpen, tellOfRestored } from "./carry-over.ts";
import { type Contents, contentsOf, type Row } from "./contents.ts";
import { groupingFaults } from "./inputs.ts";
import { Journal, type Result } from "./journal.ts";
import { keyReader, partitionPlaces, type WindowKey } from "./keys.ts";
import { boundsOf, resultFieldsOf, type WindowPlan } from "./options.ts";
import { Outbox } from "./outbox.ts";
import { type Pacing, pacingOf } from "./pacing.ts";
import type { Fired } from "./series.ts";
import { Strays } from "./strays.ts";
import { isoText } from "./timestamps.ts";

const PULSE_MS = 1000;

/** Returns the watermark if the tuple is late. */
type Taker = (values: Values) => number | undefined;

/** Runs windows in a task. An input is acked once its window is stored, and a result is stored until it is acked. */
export class WindowBolt implements HostedBolt {
  readonly #plan: WindowPlan;
  readonly #context: HostContext;
  readonly #contents: Contents;
  readonly #boundCount: number;
  readonly #takers = new Map<Origin, Taker>();
  #table: StateTable | undefined;
  #out!: HostBoltOutput;
  #journal!: Journal;
  #pacing!: Pacing;
  #outbox!: Outbox;
  #strays!: Strays;
  #checkpoints!: Checkpointer;
  #pulse: { readonly dueMs: number; readonly sinceMs: number; readonly cancel: Cancel } | undefined;
  #bounds = { start: Number.NaN, end: Number.NaN, texts: [] as Row };
  #isOpen = false;
  #isExhausted = false;
  #awaitsRoom = false;
  #isSettling = false;

  constructor(plan: WindowPlan, context: HostContext) {
    this.#plan = plan;
    this.#context = context;
    this.#contents = contentsOf(plan);
    this.#boundCount = boundsOf(plan).length;
  }

  async prepare(out: HostBoltOutput): Promise<void> {
    const [plan, context, contents] = [this.#plan, this.#context, this.#contents];
    // A rebalance can raise the parallelism of a topology that was valid.
    for (const { message } of groupingFaults(plan, context.inputs, context.taskCount))
      throw new StartError(`it ${message}`);
    const table = await context.openTable(context.componentId);
    if (context.signal.aborted) return table.close();
    this.#table = table;
    const journal = new Journal(table, contents, layoutOf(plan, context));
    const { series, results } = await journal.restore(partitionsOwnedBy(context.taskIndex, context.taskCount));
    if (context.signal.aborted) return;
    this.#out = out;
    this.#journal = journal;
    this.#strays = new Strays(context, out);
    this.#pacing = pacingOf({ plan, context, contents, journal, deliver: (fired) => this.#deliver(fired) });
    this.#checkpoints = new Checkpointer(journal, out.deferAcks(), context, { regulate: () => this.#regulate() });
    this.#outbox = new Outbox(context, out, {
      delivered: (result) => this.#delivered(result),
      failed: (result, pauseMs) => this.#failed(result, pauseMs),
    });
    for (const { key, slices } of series) this.#pacing.restore(key, slices);
    tellOfRestored(context, plan, journal);
    this.#isOpen = true;
    for (const result of results) this.#outbox.send(result);
    this.flush();
  }

  execute(given: AnyTuple, out: HostBoltOutput): void {
    const tuple = given as EngineTuple;
    if (tuple.root !== undefined) this.#journal.isTracked = true;
    try {
      const watermarkMs = (this.#takers.get(tuple.origin) ?? this.#takerFor(tuple.origin))(tuple.values);
      if (watermarkMs !== undefined) this.#strays.late(tuple, watermarkMs);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      this.#strays.reject(tuple, error.message);
    }
    out.settle(tuple, "acked");
    this.#fire();
  }

  tick(): void {}

  flush(): void {
    if (!this.#isOpen) return;
    this.#fire();
    this.#checkpoints.moved();
    this.#schedulePulse();
  }

  caughtUp(isExhausted = false): boolean {
    this.#isExhausted = isExhausted;
    const hasFired = this.#fire();
    return this.#checkpoints.caughtUp() && !hasFired && !this.#awaitsRoom && this.#outbox.isAtRest;
  }

  async cleanup(): Promise<void> {
    try {
      if (this.#isOpen) await this.#close();
    } finally {
      await this.#table?.close();
    }
  }

  async #close(): Promise<void> {
    const { log, signal } = this.#context;
    this.#isOpen = false;
    this.#pulse?.cancel();
    const { failing, unanswered } = this.#outbox.close();
    if (signal.aborted) return;
    const isOver = this.#isExhausted && this.#context.hasInputEnded();
    if (isOver && !this.#awaitsRoom) {
      // Their receivers have worked through them, and are about to be closed in their turn.
      for (const result of unanswered) this.#journal.delivered(result);
      this.#journal.forgetFirings();
    }
    await this.#checkpoints.finish();
    this.#strays.sumUp();
    if (!isOver) tellOfOpen(this.#context, this.#journal);
    if (isOver && this.#awaitsRoom) throw new ExplainedError("its receivers took no more, so some windows stay open");
    if (failing.length === 0) return;
    const message = `${plural(failing.length, "result")} kept failing, and will be sent again by the next run`;
    if (isOver) throw new ExplainedError(message);
    log.warn(message);
  }

  #takerFor(origin: Origin): Taker {
    const keyOf = keyReader(this.#plan, this.#context, origin);
    const [itemOf, add] = [this.#contents.readerFor(origin), this.#pacing.adderFor(origin)];
    const taker: Taker = (values) => {
      const exact = (sourceOf(values) ?? values) as Row;
      return add(keyOf(values, exact), itemOf(exact), values);
    };
    this.#takers.set(origin, taker);
    return taker;
  }

  /** Fires what is due, as far as the queues downstream have room. Says whether anything was. */
  #fire(): boolean {
    let hasFired = false;
    while (!this.#awaitsRoom && this.#pacing.fire(this.#isExhausted)) {
      hasFired = true;
      if (!this.#out.overloaded) continue;
      this.#awaitsRoom = true;
      void this.#out.ready().then(() => {
        this.#awaitsRoom = false;
        this.flush();
      });
    }
    return hasFired;
  }

  #deliver({ key, start, end, parts }: Fired<WindowKey, unknown>): void {
    if (start !== this.#bounds.start || end !== this.#bounds.end) {
      this.#bounds = { start, end, texts: [start, end].slice(0, this.#boundCount).map(isoText) };
    }
    for (const rest of this.#contents.results(parts)) {
      const result = {
        partition: key.partition,
        values: [...this.#bounds.texts, ...key.values, ...rest],
        row: undefined,
      };
      if (this.#journal.isTracked) {
        this.#journal.owe(result);
        this.#outbox.send(result);
      } else {
        this.#out.send(result.values, undefined, undefined, undefined);
      }
    }
  }

  #delivered(result: Result): void {
    this.#journal.delivered(result);
    if (this.#isSettling) return;
    this.#isSettling = true;
    // Not at once, since the verdict may come while a window is half delivered.
    this.#context.clock.defer(() => {
      this.#isSettling = false;
      if (this.#isOpen) this.#checkpoints.moved();
    });
  }

  #failed({ values }: Result, pauseMs: number): void {
    const message = `the result ${preview(values)} failed or timed out downstream. Sending it again in ${pauseMs} ms`;
    this.#context.log.recurringError(new ExplainedError(message));
    this.#regulate();
  }

  get #hasRoom(): boolean {
    return this.#checkpoints.hasRoom && this.#outbox.hasRoom;
  }

  #regulate(): void {
    if (this.#isOpen) this.#out.accept(this.#hasRoom);
  }

  #schedulePulse(): void {
    const { timeline } = this.#context;
    const [nowMs, last] = [timeline.now(), this.#pulse];
    const pauseMs = Math.min(Math.max(this.#pacing.patienceMs, 1), PULSE_MS);
    if (last && last.dueMs <= nowMs + pauseMs + 1) return;
    last?.cancel();
    const [sinceMs, dueMs] = [last?.sinceMs ?? nowMs, nowMs + pauseMs];
    const cancel = timeline.after(pauseMs, () => {
      this.#pulse = undefined;
      // An input is not idle while it is held back, nor for the time that this process was blocked.
      this.#pacing.waited?.(this.#hasRoom && !this.#out.overloaded ? dueMs - sinceMs : 0);
      this.#outbox.timeOut();
      this.flush();
    });
    this.#pulse = { sinceMs, dueMs, cancel };
  }
}

/** Stands for all that stored windows depend on. */
function layoutOf(plan: WindowPlan, context: HostContext): string {
  const { length, slide = length, gap, time, aggregate, join } = plan;
  const sides = join?.map(({ fields }) => fields);
  const all = [length, slide, gap, time?.field, aggregate, sides, resultFieldsOf(plan), partitionPlaces(plan, context)];
  return (hashValue(JSON.parse(JSON.stringify(all))) >>> 0).toString(16);
}
