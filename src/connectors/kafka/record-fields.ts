// These types are public, so they must not lead to those of the client library, which may not be installed.
import type { Fields } from "../../topology/component.ts";
import type { Value } from "../../values/value.ts";
import type { RECORD_FIELDS } from "./options.ts";

export type FieldName = (typeof RECORD_FIELDS)[number];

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
