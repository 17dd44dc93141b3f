// From records to the values of tuples.
import { type Buffer, isUtf8 } from "node:buffer";
import type { Fields } from "../../../topology/component.ts";
import { type Exact, objectFromEntries, type Value, ValueError } from "../../../values/value.ts";
import { type Decoder, decoderFor } from "../../shared/decode.ts";
import { Reject } from "../../shared/rejects.ts";
import { reasonOf } from "../../shared/retry.ts";
import type { RECORD_FIELDS, ReadSettings } from "../options.ts";
import type { TopicPartition } from "../protocol/client.ts";
import type { KafkaRecord } from "../protocol/read-batch.ts";

type FieldName = (typeof RECORD_FIELDS)[number];

type Decoded<Format> = Format extends "json"
  ? Value
  : Format extends "bytes"
    ? Uint8Array | null
    : Format extends (bytes: Uint8Array) => infer Result
      ? Result | null
      : string | null;

type Option<Options, Name, Default> = Name extends keyof Options ? Options[Name] : Default;

/** The fields that a spout with these options emits. */
export type RecordFields<Options> = Pick<
  {
    readonly topic: string;
    readonly partition: number;
    readonly offset: number;
    readonly key: Decoded<Option<Options, "keyFormat", "text">>;
    readonly value: Decoded<Option<Options, "format", "text">>;
    readonly timestamp: number;
    readonly headers: Fields;
  },
  Options extends { readonly fields: readonly (infer Name extends FieldName)[] }
    ? Name
    : Exclude<FieldName, "timestamp" | "headers">
>;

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
    headers: ({ headers }) => objectFromEntries(headers.map(([name, value]) => [name, value && headerOf(value)])),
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

/** Never bytes, which a child that speaks JSON could not be given. */
function headerOf(value: Buffer): Exact {
  return isUtf8(value) ? value.toString() : { base64: value.toString("base64") };
}
