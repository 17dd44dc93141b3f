// What the spouts share whose records are opaque messages.
import type { Buffer } from "node:buffer";
import { z } from "zod";
import type { Fields } from "../../topology/component.ts";
import type { Exact } from "../../values/value.ts";
import { type Decoder, decodingOption } from "./decode.ts";
import { Reject } from "./rejects.ts";
import { type RetryPolicy, retryOption } from "./replays.ts";
import type { Delivery } from "./source.ts";

export const SPOUT_OPTIONS = {
  format: decodingOption.default("text").describe("How a message becomes the field `value`."),
  retry: retryOption,
};

/** The decoded message and then `rest`, or else what goes to `errors`. */
export function contentOf(bytes: Buffer, decode: Decoder, position: Fields, ...rest: Exact[]): Exact[] | Reject {
  try {
    return [decode(bytes), ...rest];
  } catch (error) {
    return new Reject(bytes, error, position);
  }
}

/** For a server that lends a task only so many messages. */
export function prefetchOption(byDefault: number) {
  const meaning = "The most messages that a task holds unacked, those that wait for a replay among them.";
  return z.int().min(1).max(32_767).default(byDefault).describe(meaning);
}

export const giveBackOption = z
  .int()
  .min(1)
  .default(3)
  .describe(
    "Failures after which a message goes back to the server. With `retry.limit` the task keeps it, to count its failures.",
  );

export function isToGoBack({ failures, content }: Delivery<unknown>, after: number, { limit }: RetryPolicy): boolean {
  return failures >= after && limit === undefined && !(content instanceof Reject);
}
