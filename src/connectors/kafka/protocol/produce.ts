import type { Buffer } from "node:buffer";
import type { Address } from "../../../thrift/address.ts";
import { byTopic, partitionName, type TopicPartition } from "./client.ts";
import type { Cluster } from "./cluster.ts";
import { faultOfCode, type KafkaFault } from "./faults.ts";

const [API_KEY, VERSION] = [0, 8];
const ALL_REPLICAS = -1;
const REPLICATION_TIMEOUT_MS = 20_000;

/** Writes one batch to each partition. Gives, by `partitionName`, the fault of each that was not written. */
export async function produce(
  cluster: Cluster,
  leader: Address,
  parcels: readonly (TopicPartition & { readonly batch: Buffer })[],
): Promise<Map<string, KafkaFault>> {
  const { client } = cluster;
  const request = () => {
    const topics = byTopic(parcels);
    const out = client.Writer.create().appendString(null, false).appendInt16(ALL_REPLICAS);
    out.appendInt32(REPLICATION_TIMEOUT_MS).appendInt32(topics.length);
    for (const [topic, each] of topics) {
      out.appendString(topic, false).appendInt32(each.length);
      for (const { partition, batch } of each) out.appendInt32(partition).appendBytes(batch, false);
    }
    return out;
  };
  const api = client.createAPI<[], ReturnType<typeof client.produceV8.parseResponse>>(
    ...([API_KEY, VERSION, request, client.produceV8.parseResponse, false, false] as const),
  );
  const faults = new Map<string, KafkaFault>();
  for (const { name: topic, partitionResponses } of (await cluster.ask(leader, "data", api.async)).responses) {
    for (const { index: partition, errorCode, errorMessage, recordErrors } of partitionResponses) {
      const name = partitionName({ topic, partition });
      const detail = recordErrors[0]?.batchIndexErrorMessage ?? errorMessage;
      if (errorCode !== 0) faults.set(name, faultOfCode(client, errorCode, name, detail));
    }
  }
  return faults;
}
