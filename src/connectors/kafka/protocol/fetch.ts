import { Buffer } from "node:buffer";
import type { Reader } from "@platformatic/kafka";
import type { Address } from "../../../thrift/address.ts";
import { byTopic, type TopicPartition } from "./client.ts";
import type { Cluster } from "./cluster.ts";

const [API_KEY, VERSION] = [1, 6];
const READ_COMMITTED = 1;
/** A broker sends a larger batch all the same, when it is the first in its response. */
export const PARTITION_FETCH_BYTES = 2 ** 20;
const RESPONSE_BYTES = 4 * PARTITION_FETCH_BYTES;

export interface AbortedTransaction {
  readonly producerId: bigint;
  readonly firstOffset: number;
}

export interface Fetched extends TopicPartition {
  readonly errorCode: number;
  readonly aborted: readonly AbortedTransaction[];
  /** The first may begin before the offset that was asked for, and the last may be cut short. */
  readonly batches: Buffer;
}

export type FetchPlace = TopicPartition & { readonly fetchOffset: number };

/** Leaves the batches as bytes, so that they are decoded only as fast as the topology takes them. */
export function fetch(cluster: Cluster, leader: Address, places: readonly FetchPlace[], waitMs: number) {
  const { Writer, createAPI } = cluster.client;
  const request = () => {
    const out = Writer.create().appendInt32(-1).appendInt32(waitMs).appendInt32(1).appendInt32(RESPONSE_BYTES);
    const topics = byTopic(places);
    out.appendInt8(READ_COMMITTED).appendInt32(topics.length);
    for (const [topic, each] of topics) {
      out.appendString(topic, false).appendInt32(each.length);
      for (const { partition, fetchOffset } of each) {
        out.appendInt32(partition).appendInt64(BigInt(fetchOffset)).appendInt64(-1n).appendInt32(PARTITION_FETCH_BYTES);
      }
    }
    return out;
  };
  const api = createAPI<[], Fetched[]>(API_KEY, VERSION, request, (_id, _key, _v, from) => parse(from), false, false);
  return cluster.ask(leader, "data", (to) => api.async(to));
}

function parse(from: Reader): Fetched[] {
  const list = <T>(item: () => T) => from.readArray(item, false, false);
  const partitionOf = (topic: string): Fetched => {
    const [partition, errorCode] = [from.readInt32(), from.readInt16()];
    // The high watermark, the last stable offset and the log's start.
    from.skip(3 * 8);
    const aborted = list(() => ({ producerId: from.readInt64(), firstOffset: Number(from.readInt64()) }));
    return { topic, partition, errorCode, aborted, batches: from.readNullableBytes(false) ?? Buffer.alloc(0) };
  };
  // How long we were throttled, which the broker enforces by itself.
  from.skip(4);
  return list(() => {
    const topic = from.readString(false);
    return list(() => partitionOf(topic));
  }).flat();
}
