import { z } from "zod";
import type { HostContext } from "../../engine/hosting.ts";
import type { BatchSpout } from "../../trident/contracts.ts";
import { type ReadyMadeSpout, readyMadeSpout } from "../../trident/ready-made.ts";
import { opaqueSpout, transactionalSpout } from "../../trident/spouts/partitioned.ts";
import { checkSubscription, connectionOptions, readOptions } from "./options.ts";
import type { RecordFields } from "./record-fields.ts";
import { KafkaPlanner } from "./trident/planner.ts";
import { RangeReader } from "./trident/range-reader.ts";

/** What it has beside the options that every Kafka spout has. @documented */
export const batchOptions = z.strictObject({
  kind: z
    .enum(["transactional", "opaque"])
    .default("opaque")
    .describe("Whether a replay repeats its offsets, or is cut afresh from the partitions that are in reach."),
  batchSize: z.int().min(1).default(10_000).describe("The most offsets of one partition in a batch."),
  group: z
    .string()
    .min(1)
    .optional()
    .describe("A consumer group whose offsets the first run begins at, and to which each batch's are copied."),
});

const options = z
  .strictObject({ ...readOptions.shape, ...batchOptions.shape, ...connectionOptions.shape })
  .superRefine(checkSubscription);

export interface KafkaBatchSpout {
  <const Options extends z.input<typeof options>>(given: Options): BatchSpout<RecordFields<Options>>;
  /** @internal */
  readonly about: ReadyMadeSpout<typeof options>["about"];
}

/** A Trident spout of Kafka topics. The next run goes on where this one stopped. */
export const kafkaBatchSpout = readyMadeSpout(
  { name: "kafka", summary: "Reads Kafka topics in batches, and goes on where the last run stopped.", options },
  (given) =>
    (given.kind === "opaque" ? opaqueSpout : transactionalSpout)({
      outputs: given.fields,
      planner: (context) => KafkaPlanner.open(given, context as unknown as HostContext),
      reader: (context) => RangeReader.open(given, context as HostContext),
    }),
) as unknown as KafkaBatchSpout;
