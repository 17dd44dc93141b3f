import type { Inbox, Sender } from "../engine/inbox.ts";
import type { Blame } from "../engine/insight/findings.ts";
import { Search } from "../engine/insight/search.ts";
import type { Root, Verdict } from "../engine/ledger.ts";
import type { LocalTasks } from "../engine/peers.ts";
import type { Random } from "../engine/random.ts";
import { type Runnable, Slot } from "../engine/scheduler.ts";
import { EngineTuple } from "../engine/tuple.ts";
import { maskedBlame } from "../secrets/findings.ts";
import { admit, weigh, weighScalars } from "../values/admit.ts";
import { HIGHEST_MAX_DEPTH, type Values } from "../values/value.ts";
import type { Blamed, Channel, Sampled } from "./channel.ts";
import type { Origins } from "./origins.ts";
import { fromWire, type Wire } from "./wire-values.ts";

const MAX_BATCH_SIZE = 2048;
/** With the sender's window, this keeps about half a queue's worth on its way. */
const BATCHES_PER_QUEUE = 8;

/** The trees that arrived at about one time. It ends when their spouts must have given them up. */
interface Cohort {
  readonly sinceMs: number;
  isAwaited: boolean;
}

/** One connection from another worker: puts its tuples into tasks' queues, and returns verdicts and credit. */
export class Arrivals implements Runnable {
  readonly #channel: Channel;
  readonly #local: LocalTasks;
  readonly #origins: Origins;
  readonly #random: Random;
  readonly #slot = new Slot(this);
  readonly #gates = new Map<number, Gate>();
  readonly #cohorts: Cohort[];
  #answers = noAnswers();
  #tracked = 0;

  constructor(channel: Channel, local: LocalTasks, origins: Origins, random: Random) {
    this.#channel = channel;
    this.#local = local;
    this.#origins = origins;
    this.#random = random;
    this.#cohorts = [{ sinceMs: local.scheduler.now(), isAwaited: true }];
  }

  take(task: number, runs: readonly number[], wire: readonly Wire[], sampled: Sampled = []): void {
    const gate = this.#gateTo(task);
    const cohort = this.#cohorts.at(-1) as Cohort;
    let [at, index, sample] = [0, 0, 0];
    for (let run = 0; run < runs.length; run += 4) {
      const origin = this.#origins.at(runs[run] as number, runs[run + 1] as number);
      const root = runs[run + 3] === 1 ? new Subtree(this, this.#tracked++, cohort) : undefined;
      for (let left = runs[run + 2] as number; left > 0; left--) {
        const items = wire.slice(at, at + origin.fields.length);
        at += items.length;
        const bytes = weighScalars(items);
        const values = bytes > 0 ? (items as Values) : admit(items.map(fromWire), HIGHEST_MAX_DEPTH);
        const tuple = new EngineTuple(origin, values, bytes || weigh(values));
        if (root) tuple.plant(root, this.#random);
        if (sample < sampled.length && sampled[sample]?.[0] === index++)
          tuple.context = this.#local.tracer?.adopt((sampled[sample++] as Sampled[number])[1]);
        gate.inbox.push(tuple);
      }
    }
    gate.owe();
  }

  /** Tells the sender who holds the trees of these numbers, here or further on. */
  async search(id: number, numbers: readonly number[]): Promise<void> {
    const sought = new Set(numbers);
    const search = new Search((root) =>
      root instanceof Subtree && root.arrivals === this && sought.has(root.number) ? root.number : undefined,
    );
    await this.#local.locate(search);
    const holders = [...search.found].flatMap(([number, blames]) =>
      blames.map((blame): Blamed[0] => [number, maskedBlame(blame)]),
    );
    this.#channel.send(["found", id, holders]);
  }

  report(number: number, verdict: Verdict, blame: Blame | undefined): void {
    if (blame !== undefined) this.#answers.blames.push([number, maskedBlame(blame)]);
    this.#answers[verdict].push(number);
    this.#local.scheduler.wake(this.#slot);
  }

  credit({ taskId, limit }: Inbox): void {
    this.#answers.credits.push(taskId, Math.min(Math.ceil(limit / BATCHES_PER_QUEUE), MAX_BATCH_SIZE));
    this.#local.scheduler.wake(this.#slot);
  }

  step(): number {
    return 0;
  }

  flush(): void {
    const { acked, failed, faulted, credits, blames } = this.#answers;
    this.#answers = noAnswers();
    this.#channel.send(["answers", acked, failed, faulted, credits, blames]);
  }

  sayLoading(isLoading: boolean): void {
    this.#channel.send(["loading", isLoading]);
  }

  /** Starts a new cohort, and ends those older than `lifetimeMs`. */
  sweep(lifetimeMs: number): void {
    if (lifetimeMs === Number.POSITIVE_INFINITY) return;
    const now = this.#local.scheduler.now();
    this.#cohorts.push({ sinceMs: now, isAwaited: true });
    while (now - (this.#cohorts[1]?.sinceMs ?? now) > lifetimeMs) (this.#cohorts.shift() as Cohort).isAwaited = false;
  }

  close(): void {
    this.#channel.close();
    for (const cohort of this.#cohorts) cohort.isAwaited = false;
    for (const gate of this.#gates.values()) gate.inbox.removeSender(gate);
  }

  #gateTo(task: number): Gate {
    const known = this.#gates.get(task);
    if (known) return known;
    const inbox = this.#local.inboxes.get(task);
    if (!inbox) throw new RangeError(`tuples for task ${task}, which is not here`);
    const gate = new Gate(inbox, this);
    this.#gates.set(task, gate);
    return gate;
  }
}

function noAnswers() {
  const numbers = (): number[] => [];
  return { acked: numbers(), failed: numbers(), faulted: numbers(), credits: numbers(), blames: [] as Blamed };
}

/** Withholds credit while a task's queue is full. */
class Gate implements Sender {
  readonly inbox: Inbox;
  readonly #arrivals: Arrivals;
  #owed = 0;
  #isShut = false;

  constructor(inbox: Inbox, arrivals: Arrivals) {
    this.inbox = inbox;
    this.#arrivals = arrivals;
    inbox.addSender(this);
  }

  owe(): void {
    this.#owed++;
    if (!this.#isShut) this.unblock();
  }

  block(): void {
    this.#isShut = true;
  }

  unblock(): void {
    this.#isShut = false;
    for (; this.#owed > 0; this.#owed--) this.#arrivals.credit(this.inbox);
  }
}

/** The part of a tree that lies in this worker and beyond it. */
class Subtree implements Root {
  readonly arrivals: Arrivals;
  readonly number: number;
  #verdict: Verdict | undefined;
  #high = 0;
  #low = 0;
  readonly #cohort: Cohort;

  constructor(arrivals: Arrivals, number: number, cohort: Cohort) {
    this.arrivals = arrivals;
    this.number = number;
    this.#cohort = cohort;
  }

  get verdict(): Verdict | undefined {
    return this.#verdict ?? (this.#cohort.isAwaited ? undefined : "faulted");
  }

  toggle(high: number, low: number): void {
    this.#high ^= high;
    this.#low ^= low;
    if ((this.#high | this.#low) === 0) this.settle("acked");
  }

  settle(verdict: Verdict, blame?: Blame): void {
    if (this.#verdict !== undefined) return;
    this.#verdict = verdict;
    this.arrivals.report(this.number, verdict, blame);
  }
}
