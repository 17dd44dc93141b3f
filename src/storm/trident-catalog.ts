import type { ReadyMadeSpout } from "../trident/ready-made.ts";

/** A ready-made spout whose options are not known to the compiler. */
export type AnySource = Pick<ReadyMadeSpout, "about"> & ((options: never) => unknown);

/** What the `source` of a Trident stream can name in YAML. Each is loaded on use, under the name in its `about`. */
export const TRIDENT_SOURCES: Readonly<Record<string, () => Promise<AnySource>>> = {
  file: async () => (await import("../connectors/files/file-batch-spout.ts")).fileBatchSpout,
  "fixed-batch": async () => (await import("../trident/spouts/fixed-batch.ts")).fixedBatchSpout,
  kafka: async () => (await import("../connectors/kafka/kafka-batch-spout.ts")).kafkaBatchSpout,
};

export function loadSource(name: string): Promise<AnySource> | undefined {
  const key = name.toLowerCase();
  return Object.hasOwn(TRIDENT_SOURCES, key) ? TRIDENT_SOURCES[key]?.() : undefined;
}
