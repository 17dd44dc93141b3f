import type { Address } from "../../../thrift/address.ts";
import type { ReadSettings } from "../options.ts";
import { partitionName } from "../protocol/client.ts";
import type { Cluster } from "../protocol/cluster.ts";
import { fetch } from "../protocol/fetch.ts";
import { listOffsets } from "../protocol/offsets.ts";
import type { Cursor } from "./cursor.ts";
import { withinLog } from "./out-of-range.ts";

const OFFSET_OUT_OF_RANGE = 1;

export interface Refilling {
  readonly waitMs: number;
  readonly outOfRange: ReadSettings["outOfRange"];
}

/** One fetch for cursors that share a leader. Those that it could serve are served even if it rejects. */
export async function refill(cluster: Cluster, leader: Address, cursors: readonly Cursor[], how: Refilling) {
  const asked = new Map(cursors.map((cursor) => [cursor.name, { cursor, from: cursor.fetchOffset }]));
  // The furthest from a full buffer go first, as a response has room for only so many.
  const inTurn = cursors.toSorted((a, b) => a.bufferedBytes - b.bufferedBytes || a.servedAtMs - b.servedAtMs);
  const refused: [Cursor, number][] = [];
  for (const fetched of await fetch(cluster, leader, inTurn, how.waitMs)) {
    const { cursor, from } = asked.get(partitionName(fetched)) ?? {};
    // While a partition changes leaders, both may be asked.
    if (!cursor || cursor.fetchOffset !== from) continue;
    if (fetched.errorCode === 0) cursor.accept(fetched);
    else refused.push([cursor, fetched.errorCode]);
    if (cursor.fetchOffset > from) cursor.servedAtMs = performance.now();
  }
  for (const [cursor, code] of refused) if (code === OFFSET_OUT_OF_RANGE) await relocate(cluster, cursor, how);
  for (const [cursor, code] of refused) if (code !== OFFSET_OUT_OF_RANGE) cluster.check(code, cursor.name);
}

async function relocate(cluster: Cluster, cursor: Cursor, { outOfRange }: Refilling): Promise<void> {
  const wanted = cursor.fetchOffset;
  const offsetAt = async (point: "earliest" | "latest") =>
    (await listOffsets(cluster, [cursor], point)).get(cursor.name) as number;
  const bounds = { earliest: await offsetAt("earliest"), latest: await offsetAt("latest") };
  if (cursor.fetchOffset === wanted)
    cursor.leapTo(withinLog(bounds, cursor.name, wanted, outOfRange, cluster.owner.log));
}
