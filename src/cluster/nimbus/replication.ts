import type { ConfigReader } from "../config-reader.ts";

const COUNT_KEY = "topology.min.replication.count";
const WAIT_KEY = "topology.max.replication.wait.time.sec";

export const REPLICATION_KEYS: readonly string[] = [COUNT_KEY, WAIT_KEY];

/** How many Nimbuses must have a jar, and the longest wait for that. As in Storm, -1 sets no limit. */
export function replicationOf(reader: ConfigReader): { readonly wanted: number; readonly waitMs: number } {
  return {
    wanted: reader.whole(COUNT_KEY, 1),
    waitMs: reader.config[WAIT_KEY] === -1 ? Number.POSITIVE_INFINITY : reader.duration(WAIT_KEY, 60),
  };
}
