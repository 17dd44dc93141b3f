import { z } from "zod";
import { builtin } from "../../topology/builtin.ts";
import type { Value } from "../../values/value.ts";
import { SPOUT_OPTIONS } from "../shared/message.ts";
import { sourceSpout } from "../shared/source-spout.ts";
import { connectionOptions } from "./connection.ts";
import { openPair } from "./link-pair.ts";
import { ListSource } from "./list-source.ts";

export const listOptions = z.strictObject({
  list: z.string().min(1).describe("The list's key."),
  from: z.enum(["left", "right"]).default("left").describe("The end to take from: `left` if producers use `RPUSH`."),
  consumer: z
    .string()
    .min(1)
    .optional()
    .describe("Names the hash of items that are not yet acked. Unset: `TOPOLOGY:SPOUT`."),
  ...SPOUT_OPTIONS,
});

export type ListOptions = z.output<typeof listOptions>;

/** Takes the items of a Redis list, as from a queue. */
export const redisListSpout = builtin(
  {
    name: "redis-list",
    role: "spout",
    summary: "Takes the items of a Redis list, as from a queue.",
    options: connectionOptions.extend(listOptions.shape),
  },
  (options) =>
    sourceSpout<{ readonly value: Value }, string>({
      outputs: ["value"],
      retry: options.retry,
      async open(context) {
        const source = new ListSource(options, await openPair(options, context), context);
        await source.check().catch((error) => {
          source.close();
          throw error;
        });
        return source;
      },
    }),
);
