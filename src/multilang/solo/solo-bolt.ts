import { holdingPatienceMs } from "../../engine/bolt-task.ts";
import { every } from "../../engine/clock.ts";
import { DeferredAcks } from "../../engine/deferred-acks.ts";
import { ExplainedError } from "../../engine/errors.ts";
import type { Anchors } from "../../engine/hosting.ts";
import type { Verdict } from "../../engine/ledger.ts";
import { EngineTuple, type Origin, TICK_ORIGIN } from "../../engine/tuple.ts";
import { DEFAULT_STREAM } from "../../topology/spec.ts";
import { weigh } from "../../values/admit.ts";
import { ValueError, type Values } from "../../values/value.ts";
import type { ShellBoltOutput } from "../bolt-feed.ts";
import { ShellBolt } from "../shell-bolt.ts";
import { TaskState } from "../state/task-state.ts";
import { Suspects } from "../suspects.ts";
import type { TupleEntry } from "./recording.ts";
import { Solo, type SoloOptions } from "./solo.ts";

export interface BoltTally {
  inputs: number;
  emitted: number;
  acked: number;
  failed: number;
}

/** Feeds one bolt's child, and reports what it does. Rejects with the reason if the child ends by itself. */
export async function runBoltAlone(
  options: SoloOptions,
  entries: AsyncIterable<readonly TupleEntry[]>,
): Promise<BoltTally> {
  const solo = new Solo(options);
  const { clock, settings } = solo.context;
  const out = new ReportingOutput(solo, options.report);
  const state = new TaskState(solo.context, { isScratch: true, place: { inputs: [], taskIndex: 0, taskCount: 1 } });
  const bolt = new ShellBolt(solo.context, solo.conversation, new Suspects(), state);
  const tickSecs = settings["topology.tick.tuple.freq.secs"];
  const flushSoon = once(
    () => bolt.flush(),
    (callback) => clock.defer(callback),
  );
  const send = (tuple: EngineTuple) => {
    bolt.execute(tuple);
    flushSoon();
  };
  const tick = () => send(new EngineTuple(TICK_ORIGIN, [tickSecs], 0));
  let stopTicks = () => {};
  try {
    await solo.unlessStopped(bolt.prepare(out));
    if (tickSecs !== null) stopTicks = every(clock, tickSecs * 1000, tick);
    let origin: Origin = TICK_ORIGIN;
    for await (const entry of solo.each(entries)) {
      origin = originOf(entry, origin);
      const values = admitInput(solo, entry, out.tally.inputs + 1);
      const tuple = new EngineTuple(origin, values, weigh(values));
      // A tick is dropped while the last one is unread, and a recorded one must not be.
      if (tuple.isTick || !out.accepting) await solo.until(() => (tuple.isTick ? bolt.caughtUp() : out.accepting));
      if (solo.stopped) break;
      if (!tuple.isTick) tuple.context = ++out.tally.inputs;
      send(tuple);
    }
    await solo.until(() => bolt.caughtUp());
    // A short input is over before the first tick, and a bolt that reports on ticks would show nothing.
    if (tickSecs !== null && !solo.stopped) tick();
    await solo.until(() => bolt.caughtUp());
    const caughtUpMs = clock.now();
    const waitedMs = () => clock.now() - Math.max(caughtUpMs, out.lastVerdictMs);
    await solo.until(() => out.unsettled === 0 || waitedMs() > holdingPatienceMs(tickSecs));
  } finally {
    stopTicks();
    await bolt.cleanup();
    await solo.close();
  }
  if (solo.failure) throw solo.failure.error;
  return out.tally;
}

function admitInput(solo: Solo, { tuple }: TupleEntry, number: number): Values {
  try {
    return solo.admit(tuple);
  } catch (error) {
    throw error instanceof ValueError ? new ExplainedError(`input #${number}: ${error.message}`) : error;
  }
}

/** Tuples of one origin share its object, or they would not be batched. */
function originOf({ comp, stream, task }: TupleEntry, last: Origin): Origin {
  const fits = (origin: Origin) => origin.component === comp && origin.stream === stream && origin.task === task;
  return [last, TICK_ORIGIN].find(fits) ?? { component: comp, stream, task, fields: [] };
}

/** Runs `action` at the time that `schedule` picks, however often it is asked for until then. */
function once(action: () => void, schedule: (callback: () => void) => void): () => void {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    schedule(() => {
      due = false;
      action();
    });
  };
}

class ReportingOutput implements ShellBoltOutput {
  readonly tally: BoltTally = { inputs: 0, emitted: 0, acked: 0, failed: 0 };
  readonly overloaded = false;
  accepting = true;
  lastVerdictMs = 0;
  readonly #solo: Solo;
  readonly #report: SoloOptions["report"];

  constructor(solo: Solo, report: SoloOptions["report"]) {
    this.#solo = solo;
    this.#report = report;
  }

  get unsettled(): number {
    return this.tally.inputs - this.tally.acked - this.tally.failed;
  }

  send(given: readonly unknown[], named: string | undefined, task: number | undefined, anchors: Anchors) {
    const [values, stream] = [this.#solo.admitEmit(given, named), named ?? DEFAULT_STREAM];
    const inputs = [anchors ?? []].flat().flatMap(({ context }) => (context as number | undefined) ?? []);
    this.tally.emitted++;
    this.#report({ event: "emit", values, stream, task, anchors: inputs });
    return this.#solo.routeOf(stream, task);
  }

  settle(tuple: EngineTuple, verdict: Verdict): void {
    if (tuple.settled || tuple.isTick) return;
    tuple.settle(verdict);
    this.settleForgotten(1, verdict);
    this.#report({ event: verdict === "acked" ? "ack" : "fail", input: tuple.context as number, values: tuple.values });
  }

  settleForgotten(count: number, verdict: Verdict): void {
    this.tally[verdict === "acked" ? "acked" : "failed"] += count;
    this.lastVerdictMs = this.#solo.context.clock.now();
  }

  /** Its error is in the log, and no input's verdict depends on it. */
  dropEmit(): void {}

  accept(accepting: boolean): void {
    this.accepting = accepting;
  }

  /** Its state is in memory, so no ack has anything to wait for. */
  deferAcks(): DeferredAcks {
    return new DeferredAcks((tuple, verdict) => this.settle(tuple, verdict));
  }

  async ready(): Promise<void> {}

  /** No receiver gains from gathering here. */
  hold(): void {}

  release(): void {}
}
