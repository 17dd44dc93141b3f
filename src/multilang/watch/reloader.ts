import { relative } from "node:path";
import { describeError, plural } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { runBuild } from "../build.ts";
import type { JobOptions } from "../job.ts";
import type { Launch } from "../launch.ts";
import { sourcesOf } from "../sources.ts";
import { savesOf } from "./source-watcher.ts";
import type { Swappable } from "./understudy.ts";

/** Swaps one component's children, one after another, whenever their code is saved. */
export class Reloader {
  readonly #tasks = new Set<Swappable>();

  /** For as long as that instance of the task lives. One that restarts runs the new code anyway. */
  enlist<T extends Swappable>(task: T, { signal }: HostContext): T {
    this.#tasks.add(task);
    signal.addEventListener("abort", () => this.#tasks.delete(task));
    return task;
  }

  /** `options` are those of the component's own command, and `build` is the launch of its build. */
  async watch(options: JobOptions, build: Launch | undefined): Promise<void> {
    const { launch, clock, signal } = options;
    let outdated = new AbortController();
    let reloaded = Promise.resolve();
    // Saves are still heard during a reload, or code that hangs as it starts would keep its own mend out.
    for await (const file of savesOf(() => sourcesOf(launch, build !== undefined), clock, signal)) {
      outdated.abort();
      await reloaded;
      outdated = new AbortController();
      reloaded = this.#reload(relative(launch.cwd, file), options, build, outdated.signal);
    }
  }

  async #reload(name: string, options: JobOptions, build: Launch | undefined, outdated: AbortSignal): Promise<void> {
    const { signal, log } = options;
    let swapped = 0;
    try {
      if (build) await runBuild({ ...options, launch: build });
      for (const task of [...this.#tasks]) {
        outdated.throwIfAborted();
        if (!this.#tasks.has(task)) continue;
        await task.swap(outdated);
        swapped++;
      }
      if (!signal.aborted) log.info(`${name} was saved: swapped the child of ${plural(swapped, "task")}`);
    } catch (error) {
      if (signal.aborted || outdated.aborted) return;
      log.error(`${name} was saved, but the old code keeps running: ${describeError(error)}`);
    }
  }
}
