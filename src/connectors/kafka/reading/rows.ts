// From records to the values of tuples.
import type { Buffer } from "node:buffer";
import type { Fields } from "../../../topology/component.ts";
import { type Exact, objectFromEntries, ValueError } from "../../../values/value.ts";
import { type Decoder, decoderFor } from "../../shared/decode.ts";
import { Reject, readable } from "../../shared/rejects.ts";
import { reasonOf } from "../../shared/retry.ts";
import type { ReadSettings } from "../options.ts";
import type { TopicPartition } from "../protocol/client.ts";
import type { KafkaRecord } from "../protocol/read-batch.ts";
import type { FieldName } from "../record-fields.ts";

export type RowMaker = (record: KafkaRecord, place: TopicPartition) => Exact[] | Reject;

export function rowMaker(settings: Pick<ReadSettings, "fields" | "format" | "keyFormat">, maxDepth: number): RowMaker {
  const [decodeKey, decodeValue] = [decoderFor(settings.keyFormat, maxDepth), decoderFor(settings.format, maxDepth)];
  const getters: Record<FieldName, (record: KafkaRecord, place: TopicPartition) => Exact> = {
    topic: (_, { topic }) => topic,
    partition: (_, { partition }) => partition,
    offset: ({ offset }) => offset,
    key: ({ key }) => key && keyOf(key, decodeKey),
    value: ({ value }) => value && decodeValue(value),
    timestamp: ({ timestamp }) => timestamp,
    headers: ({ headers }) => objectFromEntries(headers.map(([name, value]) => [name, value && readable(value)])),
  };
  const chosen = settings.fields.map((field) => getters[field]);
  return (record, place) => {
    try {
      return chosen.map((get) => get(record, place));
    } catch (error) {
      return new Reject(record.value, error, positionOf(place, record.offset));
    }
  };
}

export function positionOf({ topic, partition }: TopicPartition, offset: number): Fields {
  return { topic, partition, offset };
}

function keyOf(key: Buffer, decode: Decoder): Exact {
  try {
    return decode(key);
  } catch (error) {
    throw new ValueError(`its key does not fit "keyFormat": ${reasonOf(error)}`);
  }
}
