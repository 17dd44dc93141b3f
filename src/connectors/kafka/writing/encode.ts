import { Buffer } from "node:buffer";
import type { AnyTuple } from "../../../topology/component.ts";
import { describe, isPlainObject } from "../../../topology/describe.ts";
import { toPlain } from "../../../values/admit.ts";
import { type Exact, entriesOf, ValueError } from "../../../values/value.ts";
import { exactField, jsonObjectOf, payloadOf } from "../../shared/encode.ts";
import { TOPIC_NAME, TOPIC_RULE } from "../options.ts";
import { Outgoing } from "../protocol/write-batch.ts";
import type { WriteSettings } from "./options.ts";

const NO_HEADERS: readonly Buffer[] = [];

/** It throws the reason why a tuple cannot be a record. */
export function recordOf(tuple: AnyTuple, settings: WriteSettings): Outgoing {
  const { key, requireKey, value, headers } = settings;
  const hasKey = key !== undefined && (requireKey || tuple.fields.includes(key));
  const exact = value === undefined ? jsonObjectOf(tuple) : exactField(tuple, value);
  return new Outgoing(
    topicOf(tuple, settings),
    hasKey ? bytesOf(exactField(tuple, key)) : null,
    exact === null ? null : payloadOf(exact),
    headers === undefined ? NO_HEADERS : headersOf(exactField(tuple, headers), headers),
  );
}

function topicOf({ fields, values }: AnyTuple, { topic, topicField }: WriteSettings): string {
  if (topicField === undefined) return topic as string;
  const named = values[typeof topicField === "number" ? topicField : fields.indexOf(topicField)] ?? topic;
  if (typeof named === "string" && TOPIC_NAME.test(named)) return named;
  const found = named === undefined ? "missing" : describe(named);
  throw new ValueError(`its topic, in the field ${describe(topicField)}, is ${found}. It must be ${TOPIC_RULE}`);
}

function headersOf(map: Exact, field: string): readonly (Buffer | null)[] {
  if (map === null) return NO_HEADERS;
  if (!isPlainObject(toPlain(map))) throw new ValueError(`its field "${field}" is ${describe(map)}. It must be a map`);
  return entriesOf(map as object).flatMap(([name, value]) => [Buffer.from(name), bytesOf(value)]);
}

function bytesOf(value: Exact): Buffer | null {
  const payload = value === null ? null : payloadOf(value);
  return typeof payload === "string" ? Buffer.from(payload) : payload;
}
