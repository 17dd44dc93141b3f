import type { Cancel } from "../../engine/clock.ts";
import { StartError } from "../../engine/errors.ts";
import type { HostContext, HostedSpout, HostSpoutOutput } from "../../engine/hosting.ts";
import type { Step } from "../graph.ts";
import { type Entry, Journal, SupersededError } from "./journal.ts";
import { type Plans, SIGNALS, type Tag, tagOf } from "./messages.ts";
import { Schedule } from "./schedule.ts";
import { Spouts } from "./spouts.ts";

/** Stands in for an unset `topology.max.spout.pending`. */
const DEFAULT_BATCHES_IN_FLIGHT = 4;

/** One attempt at a batch. */
interface Flight {
  /** What the journal says once it has committed. */
  readonly entry: Entry;
  readonly plans: Plans;
  readonly attempt: number;
  readonly tag: Tag;
  phase: "processing" | "processed" | "committing";
}

/** Starts batches, commits them in txid order, and replays from the first that fails. A phase is one tuple tree. */
export class Coordinator implements HostedSpout {
  readonly #context: HostContext;
  readonly #spouts: Spouts;
  readonly #schedule: Schedule;
  readonly #needsLastBatch: boolean;
  readonly #epochMs: number;
  /** In txid order. */
  readonly #flights: Flight[] = [];
  /** An id names only a txid and a phase, so that the engine sees a replay make a failure good. */
  readonly #flightOfId = new WeakMap<object, Flight>();
  #journal!: Journal;
  #out!: HostSpoutOutput;
  #isActive = false;
  #isFilling = false;
  #isWoken = false;
  #jobs = 0;
  #failures = 0;
  #backoffMs = 0;
  #cancelPause: Cancel | undefined;

  constructor(steps: readonly Step[], context: HostContext) {
    this.#context = context;
    this.#spouts = new Spouts(new Map(steps.flatMap(({ spout, storedAs }) => (spout ? [[`${storedAs}`, spout]] : []))));
    this.#epochMs = Date.now() - context.now();
    this.#schedule = new Schedule(
      steps.flatMap(({ timer }) => timer ?? []),
      this.#nowMs(),
    );
    this.#needsLastBatch = steps.some(({ holdsRows }) => holdsRows);
  }

  async open(out: HostSpoutOutput): Promise<void> {
    if (this.#context.settings["topology.acker.executors"] === 0) {
      throw new StartError('Trident must track its batches, and "topology.acker.executors" is 0. Remove that setting');
    }
    this.#out = out;
    this.#journal = await Journal.open(this.#context);
    const { txid } = this.#journal.committed;
    if (txid > 0) this.#context.log.info(`going on after batch ${txid}, from where the spouts had got to`);
    await this.#spouts.open({ ...this.#context, wake: this.#wake });
  }

  activate(): void {
    this.#isActive = true;
    this.#wake();
  }

  deactivate(): void {
    this.#isActive = false;
  }

  next(): void {
    if (this.#schedule.isDue(this.#last, this.#nowMs())) this.#wake();
  }

  ack(id: unknown): void {
    const flight = this.#liveFlight(id);
    if (flight?.phase === "committing") this.#run(this.#conclude(flight));
    if (flight?.phase !== "processing") return;
    flight.phase = "processed";
    this.#commitFirst();
  }

  fail(id: unknown): void {
    const flight = this.#liveFlight(id);
    if (!flight) return;
    this.#flights.splice(this.#flights.indexOf(flight));
    this.#failures++;
    this.#spouts.rewind();
    const { settings, log } = this.#context;
    const doubled = Math.max(2 * this.#backoffMs, settings["shamal.restart.backoff.ms"]);
    this.#backoffMs = Math.min(doubled, settings["shamal.restart.backoff.max.ms"]);
    const when = this.#isActive ? `in ${this.#backoffMs} ms` : "when the topology next runs";
    log.warn(`batch ${flight.entry.txid} failed while ${flight.phase}. It is replayed ${when}`);
    this.#pause(this.#backoffMs);
  }

  caughtUp(): boolean {
    return this.#flights.length === 0 && this.#jobs === 0;
  }

  async close(): Promise<void> {
    this.#isActive = false;
    this.#cancelPause?.();
    await Promise.all([this.#spouts.close(), this.#journal?.close()]);
  }

  get #last(): Entry {
    return this.#flights.at(-1)?.entry ?? this.#journal.committed;
  }

  get #mayBegin(): boolean {
    const limit = this.#context.settings["topology.max.spout.pending"] || DEFAULT_BATCHES_IN_FLIGHT;
    return this.#isActive && this.#cancelPause === undefined && this.#flights.length < limit;
  }

  readonly #wake = (): void => {
    this.#isWoken = true;
    if (this.#isFilling || !this.#mayBegin) return;
    this.#isFilling = true;
    this.#run(this.#fill());
  };

  async #fill(): Promise<void> {
    while (this.#isWoken && this.#mayBegin) {
      this.#isWoken = false;
      if (await this.#beginNext()) this.#isWoken = true;
      else if (this.#spouts.haveEnded && this.#flights.length === 0) this.#finish();
    }
    this.#isFilling = false;
  }

  #finish(): void {
    this.#isActive = false;
    this.#context.log.info(`the input has ended, and every batch has committed, up to batch ${this.#last.txid}`);
    this.#out.finish();
  }

  /** False if there is nothing to do. */
  async #beginNext(): Promise<boolean> {
    const [journal, last, failures] = [this.#journal, this.#last, this.#failures];
    const txid = last.txid + 1;
    // A batch that has begun is replayed even if it is empty now, since states must undo what it wrote.
    let begun = journal.pending(txid);
    const plans = await this.#spouts.plan(txid, last.plans, begun?.plans);
    if (!begun) {
      const timeMs = Math.max(last.timeMs, this.#nowMs());
      const isLast = this.#needsLastBatch && this.#spouts.haveEnded && !last.isLast && txid > 1;
      if (plans.length === 0 && !isLast && !this.#schedule.isDue(last, timeMs)) return false;
      begun = { txid, timeMs, isLast, plans: this.#spouts.binding(plans) };
      journal.begin(begun);
    }
    if (failures === this.#failures) this.#launch(begun, plans, last);
    return true;
  }

  #launch(begun: Entry, plans: Plans, last: Entry): void {
    const [journal, attempt] = [this.#journal, this.#journal.takeAttempt()];
    const floor = this.#flights[0]?.attempt ?? attempt;
    const tag = tagOf({ ...begun, attempt, floor, lineage: journal.lineage, previousMs: last.timeMs });
    const entry = { ...begun, plans: [...new Map([...last.plans, ...plans])] };
    const flight: Flight = { entry, plans, attempt, tag, phase: "processing" };
    this.#flights.push(flight);
    if (plans.length > 0) this.#schedule.noteRows(this.#nowMs());
    const start = () => this.#flights.includes(flight) && this.#signal(SIGNALS.start.id, [tag, plans], flight);
    this.#run(journal.save().then(start));
    const intervalMs = this.#context.settings["topology.trident.batch.emit.interval.millis"];
    if (intervalMs > 0) this.#pause(intervalMs);
  }

  #commitFirst(): void {
    const [first] = this.#flights;
    if (first?.phase !== "processed") return;
    first.phase = "committing";
    this.#signal(SIGNALS.commit.id, [first.tag], first);
  }

  /** A state can undo only one batch, so the next commit waits until this one is on record. */
  async #conclude({ entry, plans }: Flight): Promise<void> {
    this.#journal.commit(entry);
    await this.#journal.save();
    this.#flights.shift();
    this.#backoffMs = 0;
    this.#commitFirst();
    if (plans.length > 0) this.#out.send([entry.txid, plans], SIGNALS.success.id, undefined, SIGNALS.success.id);
    const noted = this.#spouts.success(entry.txid, plans);
    this.#wake();
    await noted;
  }

  #signal(stream: string, values: readonly unknown[], flight: Flight): void {
    const id = [stream, flight.entry.txid];
    this.#flightOfId.set(id, flight);
    this.#out.send(values, stream, undefined, id);
  }

  #liveFlight(id: unknown): Flight | undefined {
    const flight = this.#flightOfId.get(id as object);
    return flight && this.#flights.includes(flight) ? flight : undefined;
  }

  #pause(ms: number): void {
    this.#cancelPause?.();
    this.#cancelPause = this.#context.clock.after(ms, () => {
      this.#cancelPause = undefined;
      this.#wake();
    });
  }

  #run(job: Promise<unknown>): void {
    const context = this.#context;
    this.#jobs++;
    job
      .catch((error) => {
        if (error instanceof SupersededError && !context.signal.aborted) context.abort(error);
        else context.crash(error);
      })
      .finally(() => this.#jobs--);
  }

  #nowMs(): number {
    return Math.floor(this.#epochMs + this.#context.now());
  }
}
