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
    const { launch, clock, signal, log } = options;
    for await (const file of savesOf(() => sourcesOf(launch, build !== undefined), clock, signal)) {
      const name = relative(launch.cwd, file);
      let swapped = 0;
      try {
        if (build) await runBuild({ ...options, launch: build });
        for (const task of [...this.#tasks]) {
          if (!this.#tasks.has(task)) continue;
          await task.swap();
          swapped++;
        }
        if (!signal.aborted) log.info(`${name} was saved: swapped the child of ${plural(swapped, "task")}`);
      } catch (error) {
        if (!signal.aborted) log.error(`${name} was saved, but the old code keeps running: ${describeError(error)}`);
      }
    }
  }
}
