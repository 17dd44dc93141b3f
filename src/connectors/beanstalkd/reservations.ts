import type { Buffer } from "node:buffer";
import type { JackdClient } from "jackd";
import type { HostContext } from "../../engine/hosting.ts";
import { type Beanstalk, unless } from "./connection.ts";

/** Stands for a job's time-to-run until that has been asked for. Most jobs are deleted before it matters. */
const LEAST_TTR_MS = 1000;
/** No turn keeps touches waiting much longer. */
const TURN_MS = 50;
const unlessGone = unless(/^NOT_FOUND/);

export interface Job {
  readonly id: string;
  readonly holder: Reservations;
  touchedMs: number;
  ttrMs?: number;
}

export type Verdict = "delete" | "bury" | { readonly releaseInSecs: number };

/** The jobs that one connection holds. No other can touch, release or bury them, and they are freed when it ends. */
export class Reservations {
  readonly connection: Beanstalk;
  readonly #context: HostContext;
  readonly #jobs = new Map<string, Job>();
  readonly #verdicts: (readonly [Job, Verdict])[] = [];
  #settling = Promise.resolve();

  constructor(connection: Beanstalk, context: HostContext) {
    this.connection = connection;
    this.#context = context;
  }

  holds(job: Job): boolean {
    return !this.connection.session.failure && this.#jobs.get(job.id) === job;
  }

  /** Takes jobs until it holds `limit`. It waits for one only if it holds none, since that stops all other commands. */
  reserve(limit: number): Promise<(readonly [Job, Buffer])[]> {
    return this.connection.turn(async (client) => {
      const taken: (readonly [Job, Buffer])[] = [];
      for (const untilMs = this.#context.now() + TURN_MS; this.#jobs.size < limit && this.#context.now() < untilMs; ) {
        const waitSecs = this.#jobs.size === 0 ? 1 : 0;
        const found = await client.reserveWithTimeout(waitSecs).catch(unless(/^(TIMED_OUT|DEADLINE_SOON)/));
        if (!found) break;
        // It ran out of time here, and has come back.
        if (this.#jobs.has(found.id)) continue;
        const job = { id: found.id, holder: this, touchedMs: this.#context.now() };
        this.#jobs.set(job.id, job);
        taken.push([job, found.payload as Buffer]);
      }
      return taken;
    });
  }

  settle(job: Job, verdict: Verdict): void {
    if (!this.holds(job) || this.#verdicts.push([job, verdict]) > 1) return;
    this.#settling = this.connection.turn(async (client) => {
      const verdicts = this.#verdicts.splice(0);
      for (const [{ id }] of verdicts) this.#jobs.delete(id);
      const deleted = verdicts.filter(([, verdict]) => verdict === "delete");
      await Promise.all(deleted.map(([{ id }]) => client.delete(id).catch(unlessGone)));
      for (const [{ id }, verdict] of verdicts) {
        if (verdict === "delete") continue;
        // Both commands set a priority, so the job's own is asked for.
        const priority = await statOf(client, id, "pri");
        if (verdict === "bury") await client.bury(id, priority).catch(unlessGone);
        else await client.release(id, { priority, delay: verdict.releaseInSecs }).catch(unless(/^(NOT_FOUND|BURIED)/));
      }
    });
  }

  /** Touches each job that has used a third of its time-to-run. */
  async renew(): Promise<void> {
    const nowMs = this.#context.now();
    const due = [...this.#jobs.values()].filter((job) => nowMs - job.touchedMs >= (job.ttrMs ?? LEAST_TTR_MS) / 3);
    if (due.length === 0) return;
    await this.connection.turn(async (client) => {
      const held = due.filter((job) => this.holds(job));
      await Promise.all(held.map((job) => this.#touch(client, job)));
      const untilMs = this.#context.now() + TURN_MS;
      for (const job of held)
        if (this.#context.now() < untilMs) job.ttrMs ??= 1000 * (await statOf(client, job.id, "ttr"));
    });
  }

  /** Resolves once the server has every verdict. */
  get settled(): Promise<void> {
    return this.#settling;
  }

  async #touch(client: JackdClient, job: Job): Promise<void> {
    job.touchedMs = this.#context.now();
    await client.touch(job.id).catch((error) => {
      unlessGone(error);
      this.#jobs.delete(job.id);
      this.#context.log.warnOnce(
        "ttr",
        `the job ${job.id} ran out of time before it was touched, so it may be done twice`,
      );
    });
  }
}

/** 0 for a job that is gone. */
async function statOf(client: JackdClient, id: string, name: "pri" | "ttr"): Promise<number> {
  const stats = await client.statsJob(id).catch(unless(/NOT_FOUND/));
  return Number(new RegExp(`^${name}: (\\d+)`, "m").exec(stats ?? "")?.[1] ?? 0);
}
