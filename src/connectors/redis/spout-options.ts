import type { Buffer } from "node:buffer";
import type { Fields, TaskContext } from "../../topology/component.ts";
import type { Exact } from "../../values/value.ts";
import { type Decoder, decodingOption } from "../shared/decode.ts";
import { Reject } from "../shared/rejects.ts";
import { retryOption } from "../shared/replays.ts";

/** How long a read waits at the server. */
export const BLOCK_MS = 1000;
export const MAX_READ = 1000;

export const SPOUT_OPTIONS = {
  format: decodingOption.default("text").describe("How a message becomes the field `value`."),
  retry: retryOption,
};

/** The same in every run, and another in every topology. */
export function consumerName(given: string | undefined, { config, componentId }: TaskContext): string {
  return given ?? `${config["topology.name"]}:${componentId}`;
}

/** The decoded message and then `rest`, or else what goes to `errors`. */
export function contentOf(bytes: Buffer, decode: Decoder, position: Fields, ...rest: Exact[]): Exact[] | Reject {
  try {
    return [decode(bytes), ...rest];
  } catch (error) {
    return new Reject(bytes, error, position);
  }
}
