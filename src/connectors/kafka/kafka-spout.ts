import { z } from "zod";
import { type About, builtin } from "../../topology/builtin.ts";
import { period } from "../shared/periods.ts";
import { retryOption } from "../shared/replays.ts";
import { type RecordSpout, sourceSpout } from "../shared/source-spout.ts";
import { checkSubscription, connectionOptions, readOptions } from "./options.ts";
import { KafkaSource } from "./reading/source.ts";
import type { RecordFields } from "./record-fields.ts";

/** What it has beside the options that every Kafka spout has. @documented */
export const spoutOptions = z.strictObject({
  group: z.string().min(1).describe("The consumer group that stores the offsets."),
  resume: z.boolean().default(true).describe("When false, each run begins at `start`, whatever is stored."),
  guarantee: z
    .enum(["at-least-once", "at-most-once"])
    .default("at-least-once")
    .describe("At most once commits before it emits, and sends a record that fails to `errors`."),
  retry: retryOption,
  commitEvery: period.prefault("1s").describe("How often offsets are committed. A clean stop commits too."),
  maxUncommitted: z
    .int()
    .min(1)
    .default(1_000_000)
    .describe("A partition is not read further than this past its commit, which bounds what a crash repeats."),
  logLagEvery: period.prefault("1m").describe("How often a task logs how many offsets it has yet to see acked."),
});

const options = z
  .strictObject({ ...readOptions.shape, ...spoutOptions.shape, ...connectionOptions.shape })
  .superRefine(checkSubscription);

export interface KafkaSpout {
  <const Options extends z.input<typeof options>>(given: Options): RecordSpout<RecordFields<Options>>;
  /** @internal */
  readonly about: About<typeof options>;
}

/** Reads Kafka topics, and keeps its offsets in a consumer group. */
export const kafkaSpout = builtin(
  { name: "kafka", role: "spout", summary: "Reads Kafka topics, and keeps its offsets in a consumer group.", options },
  (given) =>
    sourceSpout({
      outputs: given.fields,
      retry: given.guarantee === "at-most-once" ? { ...given.retry, limit: 0 } : given.retry,
      open: (context) => KafkaSource.open(given, context),
    }),
) as unknown as KafkaSpout;
