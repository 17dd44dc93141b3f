import { Histogram } from "./histogram.ts";

/** For a component whose work is done by other processes. */
export interface ChildMeter {
  /** Of those that are running. */
  readonly pids: Set<number>;
  /** A child has been at work for `ms`. */
  worked(ms: number): void;
  /** It is done with so many tuples, which took it `ms` together. */
  finished(tuples: number, ms: number): void;
}

/** Where one task's time goes. Nothing here is called for each tuple of a bolt. */
export class Meter implements ChildMeter {
  readonly pids = new Set<number>();
  readonly latency = new Histogram();
  readonly executeLatency = new Histogram();
  busyMs = 0;
  threadMs = 0;
  behindMs = 0;
  blockedMs = 0;

  worked(ms: number): void {
    this.busyMs += ms;
  }

  finished(tuples: number, ms: number): void {
    if (tuples > 0) this.executeLatency.observe(ms / tuples, tuples);
  }
}
