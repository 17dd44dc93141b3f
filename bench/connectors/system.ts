// What a file in systems/ exports by default. The harness finds it by itself.
import type { Meter } from "./meter.ts";

/** One run of one contender. */
export interface Job {
  /** From `System.start`. */
  readonly address: string;
  /** Lower-case letters, digits and `_`, and new for each run: for a queue or a table. */
  readonly name: string;
  readonly records: number;
}

/** The same work, done by a connector and by its client library. Each contender has a process of its own. */
export interface Comparison {
  readonly title: string;
  /** Enough for about two seconds. The first quarter is not timed. */
  readonly records: number;
  /** In the harness, before each run: fills the queue, or makes the table. */
  prepare?(job: Job): Promise<void>;
  /** In `shamal run`: a topology, with `recordSpout(meter)` before a sink, or `tallyBolt(meter)` after a spout. */
  topology(job: Job, meter: Meter): unknown;
  /** It tells the meter of each record that is done, and resolves once it has closed its connection. */
  bare(job: Job, meter: Meter): Promise<void>;
  /** In the harness, after each run has stopped cleanly: rejects unless the server holds what it should. */
  verify?(job: Job): Promise<void>;
}

export interface System {
  /** What install-tools.sh must provide. */
  readonly tools: readonly string[];
  /** `folder` is empty, and is removed after `stop`. */
  start(folder: string): Promise<{ readonly address: string; stop(): Promise<void> }>;
  readonly comparisons: readonly Comparison[];
}
