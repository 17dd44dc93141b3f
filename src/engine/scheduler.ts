import type { Clock } from "./clock.ts";
import { Queue } from "./queue.ts";

const SLICE_MS = 1;
/** Short, so that a step's output is still in the processor's cache when the next task takes it. */
const STEP_MS = 0.1;
const MAX_QUANTUM = 4096;
/** The time that flushing may take while tasks have more to do, as a share of the time that their steps took. */
const FLUSH_SHARE = 0.1;

export interface Runnable {
  /** Does up to `quantum` units of work, and returns how many it did. */
  step(quantum: number): number;
  /** Told after each step what it returned, and how long it took. */
  timed?(done: number, ms: number): void;
  /** Sends on what its steps have batched. */
  flush(): void;
}

/** A runnable's place in the scheduler. */
export class Slot {
  queued = false;
  stepped = false;
  /** Grows while steps are quick, so the clock is read once per many tuples and a slow task still yields. */
  quantum = 1;
  readonly runnable: Runnable;

  constructor(runnable: Runnable) {
    this.runnable = runnable;
  }
}

/** Runs tasks in turn, yielding to I/O about every millisecond. */
export class Scheduler {
  readonly #clock: Clock;
  readonly #timeline: Clock;
  readonly #ready = new Queue<Slot>();
  readonly #stepped = new Queue<Slot>();
  #scheduled = false;
  #stepStartMs = 0;
  #sliceTime: number | undefined;

  constructor(clock: Clock, timeline: Clock) {
    this.#clock = clock;
    this.#timeline = timeline;
  }

  /** The time on the timeline, without the cost of reading it while a slice is running. */
  now(): number {
    return this.#sliceTime ?? this.#timeline.now();
  }

  wake(slot: Slot): void {
    if (slot.queued) return;
    slot.queued = true;
    this.#ready.push(slot);
    if (this.#scheduled) return;
    this.#scheduled = true;
    this.#clock.defer(this.#runSlice);
  }

  readonly #runSlice = (): void => {
    const startMs = this.#clock.now();
    const endMs = startMs + SLICE_MS;
    this.#stepStartMs = startMs;
    this.#sliceTime = this.#timeline.now();
    while (this.#ready.size > 0 && this.#stepStartMs < endMs) this.#step(this.#ready.shift() as Slot);
    this.#sliceTime = undefined;
    this.#flushUntil(this.#stepStartMs + FLUSH_SHARE * (this.#stepStartMs - startMs));
    this.#scheduled = this.#ready.size > 0;
    if (this.#scheduled) this.#clock.defer(this.#runSlice);
  };

  /**
   * Waking a child costs as much as a hundred tuples do, so a busy host's children take turns at it, and their batches
   * stay long however many they are. A host that has nothing more to do keeps nothing back.
   */
  #flushUntil(endMs: number): void {
    for (let slot = this.#stepped.shift(); slot !== undefined; slot = this.#stepped.shift()) {
      slot.stepped = false;
      slot.runnable.flush();
      if (this.#ready.size > 0 && this.#clock.now() > endMs) return;
    }
  }

  #step(slot: Slot): void {
    slot.queued = false;
    if (!slot.stepped) this.#stepped.push(slot);
    slot.stepped = true;
    const done = slot.runnable.step(slot.quantum);
    const now = this.#clock.now();
    const tookMs = now - this.#stepStartMs;
    this.#stepStartMs = now;
    slot.runnable.timed?.(done, tookMs);
    if (tookMs > STEP_MS) slot.quantum = Math.max(1, Math.floor((done * STEP_MS) / tookMs));
    else if (done >= slot.quantum && tookMs < STEP_MS / 2) slot.quantum = Math.min(2 * slot.quantum, MAX_QUANTUM);
  }
}
