import { z } from "zod";
import { brokersOption, connectionOptions, topicOption } from "../options.ts";

const field = z.string().min(1).optional();

/** @documented */
export const sinkOptions = z.strictObject({
  brokers: brokersOption,
  topic: topicOption.optional().describe("The topic to write. A broker that creates topics on use is asked to."),
  topicField: z
    .union([z.string().min(1), z.int().min(0)], { error: "a field's name, or its position from 0" })
    .optional()
    .describe("The field, by name or position, that names the topic. A tuple that has none goes to `topic`."),
  value: field.describe(
    "The field to write: text and bytes as they are, null as a tombstone, the rest as JSON. Unset: the whole tuple as a JSON object.",
  ),
  key: field.describe("The field that is the key, which picks the partition as Java's producer does."),
  requireKey: z.boolean().default(true).describe("When false, a tuple that lacks that field is written with no key."),
  headers: field.describe("The field that holds the headers, as a map."),
  compression: z
    .enum(["none", "gzip", "snappy", "lz4", "zstd"])
    .default("none")
    .describe("`zstd` needs Node 22.15 or later, or Deno."),
  batchSize: z.int().min(1).default(10_000).describe("The most tuples in one write. A write never waits to fill."),
});

export const writeOptions = sinkOptions
  .extend(connectionOptions.shape)
  .superRefine(({ topic, topicField }, context) => {
    const issue = { code: "custom", path: ["topic"], input: undefined, message: 'given, or else "topicField"' };
    if (topic === undefined && topicField === undefined) context.addIssue(issue as never);
  });

export type WriteSettings = z.output<typeof writeOptions>;
