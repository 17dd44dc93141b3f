import { sleep } from "../../engine/clock.ts";
import { ExplainedError } from "../../engine/errors.ts";
import { DEFAULT_STREAM } from "../../topology/spec.ts";
import { messageIdOf, ShellSpout, type ShellSpoutOutput, wireId } from "../shell-spout.ts";
import type { SpoutEntry } from "./recording.ts";
import { Solo, type SoloOptions } from "./solo.ts";

const MAX_CREDIT = 1024;
const IDLE_PAUSE_MS = 10;
/** A replayed spout that emits nothing for this long has less to give than the recorded one had. */
const REPLAY_PATIENCE_MS = 1000;

/** Pulls up to `count` tuples from one spout's child and acks each. Resolves with how many there were. */
export function pullSpoutAlone(options: SoloOptions, count: number): Promise<number> {
  return withSpout(options, async (spout) => {
    spout.acksAll = true;
    await spout.pullUpTo(count, Number.POSITIVE_INFINITY);
  });
}

/** Gives a spout's child the recorded verdicts, each once it has emitted as much as it had then. */
export function replaySpoutAlone(options: SoloOptions, entries: AsyncIterable<readonly SpoutEntry[]>): Promise<number> {
  return withSpout(options, async (spout, solo) => {
    let keptUp = true;
    for await (const { after, verdict, id = null } of solo.each(entries)) {
      // After the last entry, the recorded child was asked for more, and may have crashed on that.
      if (keptUp) keptUp = await spout.pullUpTo(verdict ? after : after + 1, REPLAY_PATIENCE_MS);
      if (verdict) spout.child[verdict](messageIdOf(id, solo.context.settings));
    }
  });
}

async function withSpout(
  options: SoloOptions,
  drive: (spout: SoloSpout, solo: Solo) => Promise<void>,
): Promise<number> {
  const solo = new Solo(options);
  const spout = new SoloSpout(solo, options.report);
  const { child } = spout;
  try {
    await solo.unlessStopped(child.open(spout));
    if (!solo.stopped) await spout.answered(child.activate());
    await drive(spout, solo);
    await spout.catchUp();
    child.deactivate();
    await spout.catchUp();
  } finally {
    await child.close();
    await solo.close();
  }
  if (solo.failure) throw solo.failure.error;
  return spout.emitted;
}

class SoloSpout implements ShellSpoutOutput {
  readonly child: ShellSpout;
  readonly overloaded = false;
  credit = 1;
  emitted = 0;
  acksAll = false;
  readonly #solo: Solo;
  readonly #report: SoloOptions["report"];
  #toAck: unknown[] = [];
  #finished = false;

  constructor(solo: Solo, report: SoloOptions["report"]) {
    this.#solo = solo;
    this.#report = report;
    this.child = new ShellSpout(solo.context, solo.conversation);
  }

  /** False if the spout stays idle for `patienceMs` first. */
  async pullUpTo(count: number, patienceMs: number): Promise<boolean> {
    for (let idleMs = 0; this.emitted < count && !this.#finished && !this.#solo.stopped; ) {
      if (idleMs > patienceMs) return false;
      const before = this.emitted;
      this.credit = Math.min(count - before, MAX_CREDIT);
      await this.answered(this.child.next());
      idleMs = this.emitted === before ? idleMs + IDLE_PAUSE_MS : 0;
      if (idleMs > 0) await sleep(this.#solo.context.clock, IDLE_PAUSE_MS);
    }
    return true;
  }

  async answered(command: Promise<void>): Promise<void> {
    this.child.flush();
    await this.#solo.unlessStopped(command);
    for (const id of this.#toAck.splice(0)) this.child.ack(id);
  }

  catchUp(): Promise<void> {
    this.child.flush();
    return this.#solo.until(() => this.child.caughtUp());
  }

  send(given: readonly unknown[], named: string | undefined, task: number | undefined, id: unknown) {
    // A recording counts the emits that were refused too.
    this.emitted++;
    const [values, stream] = [this.#solo.admitEmit(given, named), named ?? DEFAULT_STREAM];
    const tracked = id !== undefined && id !== null;
    if (tracked && this.acksAll) this.#toAck.push(id);
    this.#report({ event: "emit", values, stream, task, id: tracked ? wireId(id) : undefined });
    return this.#solo.routeOf(stream, task);
  }

  /** A recording has the verdict. Without one, a fail would only have the spout emit the same again. */
  refuse(): void {
    if (this.acksAll) this.#solo.context.abort(new ExplainedError("the spout made an emit that was refused"));
  }

  finish(): void {
    this.#finished = true;
  }

  leave(): void {
    this.#solo.stop();
  }

  async ready(): Promise<void> {}
}
