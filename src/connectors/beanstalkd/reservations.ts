import type { Buffer } from "node:buffer";
import type { HostContext } from "../../engine/hosting.ts";
import type { Beanstalk } from "./connection.ts";

/** Stands for a job's time-to-run until that has been asked for. Most jobs are deleted before it matters. */
const LEAST_TTR_MS = 1000;
/** How often a task that holds jobs asks for more. */
const POLL_MS = 20;

export interface Job {
  readonly id: string;
  readonly holder: Reservations;
  touchedMs: number;
  ttrMs?: number;
}

export type Verdict = "delete" | "bury" | { readonly releaseInSecs: number };

/**
 * The jobs that one connection holds. No other can touch, release or bury them, and they are freed when it ends. An
 * error ends it, and rejects no call.
 */
export class Reservations {
  readonly connection: Beanstalk;
  readonly #context: HostContext;
  readonly #jobs = new Map<string, Job>();
  readonly #settling = new Set<Promise<unknown>>();
  /** How many jobs to ask for at once. It grows while there are more. */
  #appetite = 1;
  #wake = () => {};

  constructor(connection: Beanstalk, context: HostContext) {
    this.connection = connection;
    this.#context = context;
  }

  holds(job: Job): boolean {
    return !this.connection.session.failure && this.#jobs.get(job.id) === job;
  }

  /** Takes some jobs, and never holds more than `limit`. */
  async reserve(limit: number): Promise<(readonly [Job, Buffer])[]> {
    const count = Math.min(limit - this.#jobs.size, this.#appetite);
    // A wait at the server would hold up touches and verdicts.
    const waitSecs = this.#jobs.size === 0 && count === 1 ? 1 : 0;
    const reserve = () => this.connection.client.reserveWithTimeout(waitSecs).catch(unlessNone);
    const replies = await this.#guard(() => Promise.all(Array.from({ length: count }, reserve)));
    const taken = (replies ?? []).flatMap((found) => {
      // One that is held already ran out of time, and has come back.
      if (!found || this.#jobs.has(found.id)) return [];
      const job = { id: found.id, holder: this, touchedMs: this.#context.now() };
      this.#jobs.set(job.id, job);
      return [[job, found.payload as Buffer] as const];
    });
    if (taken.length < count) this.#appetite = taken.length + 1;
    else this.#appetite = Math.min(2 * this.#appetite, limit);
    if (taken.length === 0 && this.#jobs.size > 0) await this.#pause();
    return taken;
  }

  settle(job: Job, verdict: Verdict): void {
    if (!this.holds(job)) return;
    // It needs no more touches.
    job.ttrMs = Number.POSITIVE_INFINITY;
    const settling = this.#guard(() => this.#carryOut(job, verdict).catch(unlessGone)).then(() => {
      this.#settling.delete(settling);
      this.#jobs.delete(job.id);
      this.#wake();
    });
    this.#settling.add(settling);
  }

  /** Resolves once the server has every verdict so far. */
  get settled(): Promise<unknown> {
    return Promise.all(this.#settling);
  }

  /** Touches each job that has used a third of its time-to-run. */
  async renew(): Promise<void> {
    const nowMs = this.#context.now();
    const due = [...this.#jobs.values()].filter((job) => nowMs - job.touchedMs >= (job.ttrMs ?? LEAST_TTR_MS) / 3);
    await this.#guard(() => Promise.all(due.map((job) => this.#touch(job))));
  }

  async #carryOut({ id }: Job, verdict: Verdict): Promise<void> {
    const { client } = this.connection;
    if (verdict === "delete") return client.delete(id);
    // Both commands set a priority, so the job's own is asked for.
    const priority = await this.#stat(id, "pri");
    if (verdict === "bury") return client.bury(id, priority);
    return client.release(id, { priority, delay: verdict.releaseInSecs });
  }

  async #touch(job: Job): Promise<void> {
    job.touchedMs = this.#context.now();
    await this.connection.client.touch(job.id).catch((error) => {
      unlessGone(error);
      this.#jobs.delete(job.id);
      const warning = `the job ${job.id} ran out of time before it was touched, so it may be done twice`;
      this.#context.log.warnOnce("time-to-run", warning);
    });
    if (job.ttrMs !== undefined) return;
    const secs = await this.#stat(job.id, "ttr").catch(unlessGone);
    if (secs) job.ttrMs ??= 1000 * secs;
  }

  async #stat(id: string, name: "pri" | "ttr"): Promise<number> {
    const stats = await this.connection.client.statsJob(id);
    return Number(new RegExp(`^${name}: (\\d+)`, "m").exec(stats)?.[1]);
  }

  #guard<T>(call: () => Promise<T>): Promise<T | undefined> {
    const { session } = this.connection;
    return session.during(call).catch((error) => void session.end(error));
  }

  async #pause(): Promise<void> {
    const timer = setTimeout(() => this.#wake(), POLL_MS);
    await new Promise<void>((resolve) => (this.#wake = resolve));
    clearTimeout(timer);
  }
}

/** For `catch`: these replies are not errors. */
function unless(replies: RegExp): (error: Error) => undefined {
  return (error) => {
    if (!replies.test(error.message)) throw error;
  };
}

const unlessNone = unless(/TIMED_OUT|DEADLINE_SOON/);
/** A server that is out of memory buries a job that is released. */
const unlessGone = unless(/NOT_FOUND|BURIED/);
