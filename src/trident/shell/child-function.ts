import { type Cancel, every } from "../../engine/clock.ts";
import { EmitError, ExplainedError, plural } from "../../engine/errors.ts";
import type { Anchors, HostBoltOutput, HostContext, HostedBolt } from "../../engine/hosting.ts";
import type { Verdict } from "../../engine/ledger.ts";
import { Queue } from "../../engine/queue.ts";
import { EngineTuple, type Origin, TICK_ORIGIN } from "../../engine/tuple.ts";
import type { ShellBoltOutput } from "../../multilang/bolt-feed.ts";
import type { AnyTuple, Tuple } from "../../topology/component.ts";
import { describe } from "../../topology/describe.ts";
import { PROGRAM_SOURCE } from "../../topology/programs.ts";
import { DEFAULT_STREAM } from "../../topology/spec.ts";
import { weigh, weighScalars } from "../../values/admit.ts";
import { preview } from "../../values/json-encode.ts";
import type { Values } from "../../values/value.ts";
import type { FunctionContext, OpenBatchFunction } from "../contracts.ts";
import { Call } from "./call.ts";

/** How many rows a child may take without emitting before it is trusted to emit ahead of its acks. */
const PROBED_ROWS = 64;

/**
 * Stands in for the engine around a bolt's child. An emit belongs to the row that it is anchored to, or else to the
 * oldest row without a verdict. That guess is wrong for a child that acks first, so rows go one at a time until the
 * child has shown that it does not. It is wrong too for one that works on several rows, which then gets only one.
 */
export class ChildFunction implements OpenBatchFunction, Omit<ShellBoltOutput, "deferAcks"> {
  readonly overloaded = false;
  readonly #context: HostContext;
  readonly #name: string;
  readonly #bolt: HostedBolt;
  readonly #origin: Origin;
  readonly #route: readonly number[];
  readonly #waiting = new Queue<EngineTuple>();
  /** From the oldest without a verdict. */
  readonly #sent = new Queue<EngineTuple>();
  readonly #calls = new Set<Call>();
  #probesLeft = PROBED_ROWS;
  /** The one row that the child is on, while rows go one at a time. */
  #probe: EngineTuple | undefined;
  /** The last row that was given an emit by a guess. */
  #guessed: EngineTuple | undefined;
  /** Whether the child has answered a heartbeat ahead of a row. */
  #holdsRows = false;
  #isSerial = false;
  #isAccepting = true;
  #isPumpDue = false;
  #isClosed = false;
  #stopTicks: Cancel | undefined;

  static async open(program: string, command: readonly string[], context: HostContext & FunctionContext) {
    const { bolt, settings } = context.createProgram(program, context.inputFields);
    const child = new ChildFunction(bolt, `\`${command.join(" ")}\``, { ...context, settings });
    // The task cannot close what has not finished opening.
    context.signal.addEventListener("abort", () => void child.close().catch(() => {}));
    await bolt.prepare?.(child.#out);
    const tickSecs = settings["topology.tick.tuple.freq.secs"];
    if (tickSecs !== null && !child.#isClosed) {
      child.#stopTicks = every(context.timeline, 1000 * tickSecs, () => child.#tick(tickSecs));
    }
    return child;
  }

  private constructor(bolt: HostedBolt, name: string, context: HostContext & FunctionContext) {
    this.#bolt = bolt;
    this.#name = name;
    this.#context = context;
    this.#origin = {
      component: PROGRAM_SOURCE,
      stream: DEFAULT_STREAM,
      task: context.taskId,
      fields: context.inputFields,
    };
    this.#route = [context.taskId];
  }

  async apply(rows: readonly Values[], emit: Call["emit"]): Promise<void> {
    if (rows.length === 0) return;
    const call = new Call(rows.length, emit);
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] as Values;
      const tuple = new EngineTuple(this.#origin, row, weighScalars(row) || weigh(row));
      tuple.root = call;
      tuple.context = index;
      this.#waiting.push(tuple);
    }
    const secs = this.#context.settings["topology.message.timeout.secs"];
    const cancel = this.#context.timeline.after(1000 * secs, () => {
      const fix = "It must settle every input. If it is only slow, raise topology.message.timeout.secs";
      const what = `has not acked or failed ${plural(call.left, "row")} in ${plural(secs, "second")}`;
      // A new child, since this one's next emits could be taken for those of the rows that it has kept.
      this.#context.crash(new ExplainedError(`${this.#name} ${what}. ${fix}`));
    });
    this.#calls.add(call);
    this.#pumpSoon();
    await call.done.finally(() => {
      cancel();
      this.#calls.delete(call);
    });
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#stopTicks?.();
    for (const call of this.#calls) this.#fail(call, "was closed");
    await this.#bolt.cleanup?.(this.#out);
  }

  send(values: readonly unknown[], stream: string | undefined, task: number | undefined, anchors: Anchors) {
    if ((stream !== undefined && stream !== DEFAULT_STREAM) || task !== undefined) {
      const where = task === undefined ? `on the stream ${describe(stream)}` : `directly to task ${task}`;
      throw new EmitError(`emitted ${where}, but a Trident function has only the default stream`);
    }
    const input = rowAmong(anchors) ?? this.#guess() ?? this.#probe;
    if (input === undefined) this.#strayEmit(values);
    else if (input.root?.verdict === undefined) (input.root as Call).emit(input.context as number, values as Values);
    if (input === this.#probe && this.#probesLeft < Number.POSITIVE_INFINITY) {
      this.#probesLeft = input?.settled ? Number.POSITIVE_INFINITY : 0;
    }
    return this.#route;
  }

  settle(tuple: EngineTuple, verdict: Verdict): void {
    if (tuple.settled || tuple.isTick) return;
    if (verdict !== "acked") this.#fail(tuple.root as Call, `failed the row ${preview(tuple.values)}`);
    if (this.#guessed?.settled === false && this.#guessed !== tuple) this.#goSerial();
    tuple.settle(verdict);
    this.#oldest();
  }

  accept(isAccepting: boolean): void {
    this.#isAccepting = isAccepting;
    if (this.#probe || (isAccepting && this.#waiting.size > 0)) this.#pumpSoon();
  }

  /** Every row is tracked, so none is forgotten. */
  settleForgotten(): void {}

  dropEmit(): void {}

  /** Results wait for the end of their call anyway. */
  hold(): void {}

  release(): void {}

  async ready(): Promise<void> {}

  /** A child without keyed state uses no more of an output than this has. */
  get #out(): HostBoltOutput {
    return this as unknown as HostBoltOutput;
  }

  #oldest(): EngineTuple | undefined {
    while (this.#sent.peek()?.settled) this.#sent.shift();
    return this.#sent.peek();
  }

  #guess(): EngineTuple | undefined {
    this.#guessed = this.#oldest();
    if (this.#holdsRows && this.#sent.size > 1) this.#goSerial();
    return this.#guessed;
  }

  #goSerial(): void {
    if (this.#isSerial) return;
    this.#isSerial = true;
    const fix = "From now on it gets one row at a time. To make it fast, anchor each emit to its input";
    for (const call of this.#calls) this.#fail(call, `made an emit with no anchor while it held several rows. ${fix}`);
  }

  #pumpSoon(): void {
    if (this.#isPumpDue) return;
    this.#isPumpDue = true;
    queueMicrotask(() => {
      this.#pump();
      this.#isPumpDue = false;
    });
  }

  #pump(): void {
    if (this.#isClosed) return;
    if (this.#probe) {
      if (!this.#bolt.caughtUp?.()) return;
      this.#holdsRows ||= !this.#probe.settled;
      (this.#probe.root as Call).toggle();
      this.#probe = undefined;
    }
    while (this.#isAccepting && this.#waiting.size > 0 && !this.#probe && !(this.#isSerial && this.#oldest())) {
      const tuple = this.#waiting.shift() as EngineTuple;
      const call = tuple.root as Call;
      if (call.verdict !== undefined) continue;
      if (this.#probesLeft > 0) {
        this.#probesLeft--;
        this.#probe = tuple;
        call.left++;
      }
      this.#sent.push(tuple);
      void this.#bolt.execute(tuple as AnyTuple as Tuple, this.#out);
    }
    // Asking sends the heartbeat whose answer ends the probe.
    if (this.#probe) this.#bolt.caughtUp?.();
    this.#bolt.flush?.();
  }

  #tick(secs: number): void {
    void this.#bolt.execute(new EngineTuple(TICK_ORIGIN, [secs], 0) as AnyTuple as Tuple, this.#out);
    this.#bolt.flush?.();
  }

  #fail(call: Call, what: string): void {
    call.fail(new ExplainedError(`${this.#name} ${what}`));
  }

  /** Going on would lose the emit, and others may have gone to the wrong row. */
  #strayEmit(values: readonly unknown[]): void {
    if (this.#isClosed) return;
    const what = `${this.#name} emitted ${preview(values as Values)} when it had settled all its rows`;
    this.#context.abort(new ExplainedError(`${what}, so the emit has no batch. Emit a row's results before acking it`));
  }
}

function rowAmong(anchors: Anchors): EngineTuple | undefined {
  if (anchors instanceof EngineTuple) return anchors.isTick ? undefined : anchors;
  return anchors?.find((anchor) => !anchor.isTick);
}
