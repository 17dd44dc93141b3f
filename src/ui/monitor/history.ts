import type { TaskFigures } from "../../engine/insight/figures.ts";
import type { ProcessUsage, WorkerFigures } from "../../observe/inquiry.ts";
import type { Reading } from "../readings.ts";
import type { Layout, Reply } from "../site.ts";
import type { Pulse } from "../views.ts";
import { combined } from "./arithmetic.ts";
import { pulseOf, type Stretch } from "./pulse.ts";

const CHART_MS = 5 * 60_000;
/** Readings come as often as somebody asks, and are kept no closer than this. */
const LEAST_GAP_MS = 1500;
const LONGEST_WINDOW_MS = 86_400_000;
/** Older snapshots are kept further apart, so a window is right to within this share, and a day takes about 70. */
const GAP_PER_AGE = 0.2;

interface Snapshot {
  readonly timeMs: number;
  readonly tasks: ReadonlyMap<number, TaskFigures>;
  readonly cpuSecs: ReadonlyMap<number, number>;
}

/** A task's id, a component's, or undefined for all the spouts together. */
export type Subject = number | string | undefined;

/** What has been read of one run of a topology. */
export class History {
  readonly run: string;
  /** By seat. */
  readonly #processes = new Map<number, WorkerFigures>();
  /** What each task had done in processes that have ended. */
  readonly #past = new Map<number, TaskFigures>();
  readonly #latest = new Map<number, TaskFigures>();
  /** Oldest first. */
  readonly #snapshots: Snapshot[] = [];
  readonly #charts = new Map<Subject, Pulse[]>();
  #sinceMs = Number.POSITIVE_INFINITY;

  constructor(run: string) {
    this.run = run;
  }

  add(layout: Layout, workers: readonly Reply<WorkerFigures>[], timeMs: number): Reading {
    for (const [seat, { answer }] of workers.entries()) if (answer) this.#hear(seat, answer, timeMs);
    const reading = { layout, timeMs, workers, tasks: [...this.#latest.values()].sort((a, b) => a.task - b.task) };
    const last = this.#snapshots.at(-1);
    if (reading.tasks.length === 0 || timeMs - (last?.timeMs ?? 0) < LEAST_GAP_MS) return reading;
    if (last) this.#chart(this.#since(reading, last), timeMs);
    const processes = workers.flatMap(({ answer }) => (answer ? [answer.process, ...answer.children] : []));
    this.#snapshots.push({
      timeMs,
      tasks: new Map(reading.tasks.map((task) => [task.task, { ...task, metrics: [] }])),
      cpuSecs: new Map(processes.map(({ pid, cpuSecs }) => [pid, cpuSecs])),
    });
    this.#thin(timeMs);
    return reading;
  }

  /** Since its workers started, if nothing was read so long ago. */
  over(reading: Reading, secs: number): Stretch {
    return this.#since(reading, this.#before(reading, secs));
  }

  /** The same, for telling how things are now: a short time is then better than one that includes the start. */
  lately(reading: Reading, secs: number): Stretch {
    return this.#since(reading, this.#lately(reading, secs));
  }

  cpuOf({ pid, cpuSecs }: ProcessUsage, reading: Reading, secs: number): number | undefined {
    const start = this.#lately(reading, secs);
    const before = start?.cpuSecs.get(pid);
    return start && before !== undefined
      ? Math.max(0, (1000 * (cpuSecs - before)) / (reading.timeMs - start.timeMs))
      : undefined;
  }

  chartOf(subject: Subject): readonly Pulse[] {
    return this.#charts.get(subject) ?? [];
  }

  #hear(seat: number, worker: WorkerFigures, timeMs: number): void {
    const before = this.#processes.get(seat);
    const isAnother = before !== undefined && before.startedMs !== worker.startedMs;
    if (before && !isAnother && worker.uptimeMs < before.uptimeMs) return;
    this.#processes.set(seat, worker);
    this.#sinceMs = Math.min(this.#sinceMs, timeMs - worker.uptimeMs);
    for (const task of worker.tasks) {
      const known = this.#latest.get(task.task);
      if (isAnother && known) this.#past.set(task.task, { ...known, restarts: known.restarts + 1 });
      this.#latest.set(task.task, combined(task, this.#past.get(task.task), 1));
    }
  }

  #before({ timeMs }: Reading, secs: number): Snapshot | undefined {
    return this.#snapshots.findLast((snapshot) => timeMs - snapshot.timeMs >= 1000 * secs);
  }

  #lately(reading: Reading, secs: number): Snapshot | undefined {
    const [first] = this.#snapshots;
    return this.#before(reading, secs) ?? (first && reading.timeMs - first.timeMs >= LEAST_GAP_MS ? first : undefined);
  }

  #since({ tasks, timeMs }: Reading, start: Snapshot | undefined): Stretch {
    const elapsedMs = Math.max(1, timeMs - (start?.timeMs ?? this.#sinceMs));
    return { tasks: tasks.map((task) => combined(task, start?.tasks.get(task.task), -1)), elapsedMs };
  }

  #chart({ tasks, elapsedMs }: Stretch, timeMs: number): void {
    const groups = new Map<Subject, TaskFigures[]>();
    for (const task of tasks) {
      for (const subject of [task.task, task.component, ...(task.role === "spout" ? [undefined] : [])]) {
        groups
          .set(subject, groups.get(subject) ?? [])
          .get(subject)
          ?.push(task);
      }
    }
    for (const [subject, members] of groups) {
      const kept = this.chartOf(subject).filter((pulse) => timeMs - pulse.timeMs <= CHART_MS);
      this.#charts.set(subject, [...kept, pulseOf({ tasks: members, elapsedMs }, timeMs)]);
    }
  }

  #thin(now: number): void {
    const snapshots = this.#snapshots;
    while (now - (snapshots[1]?.timeMs ?? now) > LONGEST_WINDOW_MS) snapshots.shift();
    for (let index = snapshots.length - 2; index > 0; index--) {
      const [older, newer] = [snapshots[index - 1], snapshots[index + 1]] as [Snapshot, Snapshot];
      if (newer.timeMs - older.timeMs < GAP_PER_AGE * (now - newer.timeMs)) snapshots.splice(index, 1);
    }
  }
}
