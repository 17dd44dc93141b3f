import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describeError } from "../../engine/errors.ts";
import { RESOURCES } from "../../storm/jar/unpack-jar.ts";
import { InvalidTopologyError } from "../../topology/problem.ts";
import type { Preparation } from "../state/records.ts";
import { backoffMs } from "./backoff.ts";
import type { Need } from "./duties.ts";
import { folderName, foldersIn } from "./folders.ts";
import { readLocal, writeLocal } from "./local-file.ts";
import { prepareRelease, type Source } from "./prepare-release.ts";

const READY_FILE = "ready.json";
/** A failed build seldom mends itself, so its retries start well along the backoff. */
const FIRST_FAILURE = 5;

interface Job {
  readonly topologyId: string;
  readonly stop: AbortController;
  preparation: Preparation;
  busy: boolean;
}

export interface ReleaseEvents {
  changed(): void;
  failed(topologyId: string, message: string): void;
}

/** The topologies' code on this machine: one folder for each release that is needed. */
export class Releases {
  readonly #folder: string;
  readonly #source: Source;
  readonly #events: ReleaseEvents;
  readonly #jobs = new Map<string, Job>();

  constructor(folder: string, source: Source, events: ReleaseEvents) {
    this.#folder = folder;
    this.#source = source;
    this.#events = events;
  }

  get isBusy(): boolean {
    return [...this.#jobs.values()].some(({ busy }) => busy);
  }

  resourcesOf(releaseId: string): string {
    return join(this.#folderOf(releaseId), RESOURCES);
  }

  isReady(releaseId: string): boolean {
    return this.#jobs.get(releaseId)?.preparation.state === "ready";
  }

  /** By topology id, and then by release id. */
  reports(): Map<string, Record<string, Preparation>> {
    const reports = new Map<string, Record<string, Preparation>>();
    for (const [id, { topologyId, preparation }] of this.#jobs) {
      reports.set(topologyId, { ...reports.get(topologyId), [id]: preparation });
    }
    return reports;
  }

  /** Prepares what is needed, and removes the rest, but for the resources that a worker is still using. */
  tend(needs: ReadonlyMap<string, Need>, inUse: readonly string[]): void {
    for (const [id, job] of this.#jobs) {
      if (!needs.has(id)) job.stop.abort();
      if (job.stop.signal.aborted && !job.busy) this.#jobs.delete(id);
    }
    for (const [id, need] of needs) if (!this.#jobs.has(id)) this.#begin(need);
    const kept = [...inUse, ...[...this.#jobs.keys()].map((id) => this.resourcesOf(id))];
    for (const folder of foldersIn(this.#folder).map((name) => join(this.#folder, name))) {
      if (!kept.includes(join(folder, RESOURCES))) rmSync(folder, { recursive: true, force: true });
    }
  }

  abort(): void {
    for (const { stop } of this.#jobs.values()) stop.abort();
  }

  #begin(need: Need): void {
    const { topologyId, release } = need;
    const busy = readLocal(join(this.#folderOf(release.id), READY_FILE)) === undefined;
    const job: Job = {
      topologyId,
      stop: new AbortController(),
      preparation: { state: busy ? "preparing" : "ready" },
      busy,
    };
    this.#jobs.set(release.id, job);
    if (busy) void this.#prepare(need, job);
  }

  async #prepare({ topologyId, release }: Need, job: Job): Promise<void> {
    const folder = this.#folderOf(release.id);
    const { signal } = job.stop;
    for (let failures = FIRST_FAILURE; !signal.aborted; failures++) {
      try {
        await prepareRelease(release, folder, this.#source, signal);
        signal.throwIfAborted();
        writeLocal(join(folder, READY_FILE), { checksum: release.checksum });
        job.preparation = { state: "ready" };
        break;
      } catch (thrown) {
        if (signal.aborted) break;
        const error = thrown instanceof InvalidTopologyError ? thrown.message : describeError(thrown);
        job.preparation = { state: "failed", error };
        this.#events.failed(topologyId, error);
        await delay(backoffMs(failures), undefined, { signal }).catch(() => {});
      }
    }
    job.busy = false;
    this.#events.changed();
  }

  #folderOf(releaseId: string): string {
    return join(this.#folder, folderName(releaseId));
  }
}
