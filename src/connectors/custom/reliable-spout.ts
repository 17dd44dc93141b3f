// The public face of `sourceSpout`. It names only public types, so that what is behind it stays free to change.
import { z } from "zod";
import { checkedDefinition } from "../../topology/builtin.ts";
import type { Config, Fields, TaskContext } from "../../topology/component.ts";
import type { SpoutDefinition } from "../../topology/definition.ts";
import { callback } from "../../topology/options.ts";
import type { Value } from "../../values/value.ts";
import { retryOption } from "../shared/replays.ts";
import { sourceSpout } from "../shared/source-spout.ts";
import { configOption } from "./checked.ts";
import { adaptSource } from "./source-adapter.ts";

/** A record as it was read. It may have more members, such as a handle by which to ack it. */
export interface SourceRecord {
  readonly data: Value;
  /** Where it is, such as `{ file, line }`. */
  readonly position: Fields;
}

/** One task's way to its records. If a method throws or rejects, the source is closed, and opened again after a pause. */
export interface RecordSource<R extends SourceRecord = SourceRecord> {
  /** About `wanted` records that it has not given before; none for now; or undefined at the end. It may wait for them. */
  read(wanted: number): Promise<readonly R[] | undefined> | readonly R[] | undefined;
  /** For a queue: these are acked, and may be removed. */
  ack?(records: readonly R[]): unknown;
  /** For a log: this one and all before it are acked, so the next `open` may begin after it. */
  advance?(record: R): unknown;
  /** After the last `ack` or `advance`. A `read` may be under way; how that ends is ignored. */
  close?(): unknown;
}

export interface ReliableSpoutOptions<R extends SourceRecord> {
  /** Decodes `data`, which must then be text or bytes. Unset: it is emitted as it is. */
  readonly format?: "text" | "json";
  /** As for the built-in spouts. */
  readonly retry?: { readonly delay?: string; readonly maxDelay?: string; readonly limit?: number };
  readonly config?: Config;
  /** Called for each task, and again after a failure. The source must give every record that was not acked before. */
  open(context: TaskContext): RecordSource<R> | Promise<RecordSource<R>>;
}

type Streams = {
  readonly default: { readonly value: Value; readonly position: Fields };
  readonly errors: { readonly record: Value; readonly error: string; readonly position: Fields };
};

const schema = z.strictObject({
  format: z.enum(["text", "json"]).optional(),
  retry: retryOption,
  config: configOption,
  open: callback(),
});

/** A spout that reads while there is room, replays what fails, sets bad records aside, and tells its source of acks. */
export function reliableSpout<R extends SourceRecord>(options: ReliableSpoutOptions<R>): SpoutDefinition<Streams> {
  return checkedDefinition({ role: "spout", options: schema }, options, ({ format, retry, config }) =>
    sourceSpout({
      ...{ outputs: ["value", "position"], retry, config },
      open: async (context) => adaptSource(await options.open(context), format, context),
    }),
  ) as SpoutDefinition<Streams>;
}
