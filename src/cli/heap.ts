import { setFlagsFromString } from "node:v8";

/** Tuples in flight live just long enough to grow old, and by default V8 lets those fill four times the live heap. */
export function boundHeapGrowth(): void {
  setFlagsFromString("--heap-growing-percent=50");
  // A burst that happens to outlive one collection would have every later row from that line of code made old at once.
  setFlagsFromString("--no-allocation-site-pretenuring");
}
