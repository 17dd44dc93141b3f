import type { Task } from "./task.ts";

/** A batching bolt may hold untracked tuples until its next tick. Each task is waited for since its last verdict. */
export class Lingering {
  readonly #holders = new Map<Task, { verdicts: number; sinceMs: number }>();

  anyOf(tasks: readonly Task[], now: number): boolean {
    let lingering = false;
    for (const task of tasks) {
      const verdicts = task.counters.acked + task.counters.failed;
      const known = this.#holders.get(task);
      const holding = known?.verdicts === verdicts ? known : { verdicts, sinceMs: now };
      if (task.lingerMs === 0) this.#holders.delete(task);
      else this.#holders.set(task, holding);
      lingering ||= now - holding.sinceMs < task.lingerMs;
    }
    return lingering;
  }
}
