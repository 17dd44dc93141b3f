import { z } from "zod";
import { builtin } from "../../topology/builtin.ts";
import { duration } from "../../topology/options.ts";
import type { Value } from "../../values/value.ts";
import { SPOUT_OPTIONS } from "../shared/message.ts";
import { sourceSpout } from "../shared/source-spout.ts";
import { connectionOptions } from "./connection.ts";
import { openPair } from "./link-pair.ts";
import { StreamSource } from "./stream-source.ts";

export const streamOptions = z.strictObject({
  stream: z.string().min(1).describe("The stream's key. It is made if it is absent."),
  group: z.string().min(1).describe("The consumer group. It is made if it is absent."),
  start: z.enum(["beginning", "end"]).default("beginning").describe("Where a new group begins."),
  consumer: z
    .string()
    .min(1)
    .optional()
    .describe("With the task's index, its name in the group. Unset: `TOPOLOGY:SPOUT`."),
  field: z
    .string()
    .min(1)
    .optional()
    .describe("The field of an entry that holds the message. Unset: a map of them all."),
  reclaimAfter: duration
    .refine((ms) => ms >= 300, "at least 300ms")
    .prefault("1m")
    .describe("How long another consumer may leave an entry untouched before it is taken over."),
  ...SPOUT_OPTIONS,
});

export type StreamOptions = z.output<typeof streamOptions>;

/** Reads a Redis stream as a consumer group. */
export const redisStreamSpout = builtin(
  {
    name: "redis-stream",
    role: "spout",
    summary: "Reads a Redis stream as a consumer group.",
    options: connectionOptions.extend(streamOptions.shape),
  },
  (options) =>
    sourceSpout<{ readonly value: Value; readonly id: string }, string>({
      outputs: ["value", "id"],
      retry: options.retry,
      async open(context) {
        const source = new StreamSource(options, await openPair(options, context), context);
        await source.join().catch((error) => {
          source.close();
          throw error;
        });
        return source;
      },
    }),
);
