import type { Store } from "../store/store.ts";

/**
 * Tells when supervisors will have had time to return from the latest outage of ZooKeeper. A change of leader is no
 * outage: a standby that has been connected all along can believe at once what ZooKeeper says.
 */
export class Outages {
  /** By `performance.now()`. */
  settledMs = 0;
  readonly close: () => void;

  constructor(store: Store, sessionTimeoutMs: number) {
    // What went before this process began is not known.
    let lostMs: number | undefined = Number.NEGATIVE_INFINITY;
    this.close = store.watch("/nimbuses", () => {
      const nowMs = performance.now();
      if (!store.connected) {
        lostMs ??= nowMs;
        return;
      }
      // A silent link may take the other half of the timeout to be noticed.
      if (lostMs !== undefined && nowMs - lostMs >= sessionTimeoutMs / 2) this.settledMs = nowMs + sessionTimeoutMs;
      lostMs = undefined;
    });
  }
}
