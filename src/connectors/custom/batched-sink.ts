// The public face of the shared `batchedSink`. It names only public types, so that what is behind it stays free to change.
import { z } from "zod";
import { StartError } from "../../engine/errors.ts";
import { checkedDefinition } from "../../topology/builtin.ts";
import type { AnyTuple, Config, Fields, TaskContext } from "../../topology/component.ts";
import type { BoltDefinition } from "../../topology/definition.ts";
import { callback } from "../../topology/options.ts";
import { batchedSink as hostedSink, type Sink } from "../shared/batched-sink.ts";
import { connectTimeoutOption, Link } from "../shared/link.ts";
import { configOption, withMethod } from "./checked.ts";

/** One task's way to its destination. */
export interface BatchWriter<F = Fields> {
  /**
   * Resolves once the rows are safe, and their tuples are then acked. It calls `refuse` for a row that can never be
   * written, which goes to the dead-letter file. If it throws or rejects, the writer is closed, and after a pause a new
   * one gets the same rows. Calls never overlap.
   */
  write(rows: readonly F[], refuse: (row: F, reason: unknown) => void): unknown;
  close?(): unknown;
}

export interface BatchedSinkOptions<F> {
  /** The most rows in one write. Default 1000. */
  readonly batchSize?: number;
  /** How long a task that is starting tries `open` before it stops the run. Default `"10s"`. */
  readonly connectTimeout?: string;
  readonly config?: Config;
  /** Called for each task, and again after a write has failed. */
  open(context: TaskContext): BatchWriter<F> | Promise<BatchWriter<F>>;
}

const schema = z.strictObject({
  batchSize: z.int().min(1).default(1000),
  connectTimeout: connectTimeoutOption,
  config: configOption,
  open: callback(),
});

/** A bolt that writes tuples many at a time, each as an object of its fields, and waits out an outage. */
export function batchedSink<F extends Fields = Fields>(options: BatchedSinkOptions<F>): BoltDefinition<F> {
  return checkedDefinition({ role: "bolt", options: schema }, options, ({ batchSize, connectTimeout, config }) =>
    hostedSink({ batchSize, config, open: (context) => openSink(options, connectTimeout, context) }),
  ) as BoltDefinition<F>;
}

async function openSink<F>(options: BatchedSinkOptions<F>, waitMs: number, context: TaskContext): Promise<Sink<F>> {
  let closing: Promise<unknown> | undefined;
  const dialer = {
    name: "its destination",
    connectTimeoutMs: waitMs,
    async connect() {
      // A writer that has failed may well fail to close.
      await closing?.catch(() => {});
      return withMethod("write", await options.open(context));
    },
    isAlive: () => true,
    isTransient: (error: unknown) => !(error instanceof StartError),
    hangUp(writer: BatchWriter<F>) {
      closing = Promise.resolve().then(() => writer.close?.());
      closing.catch(() => {});
    },
  };
  const link = await Link.open(dialer, context);
  return {
    encode: (tuple) => rowOf(tuple) as F,
    write: (rows) =>
      link.run("write to", context, async (writer) => {
        const refusals = new Map<F, unknown>();
        await writer.write([...rows], (row, reason) => void refusals.set(row, reason || "it was refused"));
        const reasons = rows.map((row) => refusals.get(row));
        // Or the row that was meant would be acked.
        if (reasons.filter(Boolean).length < refusals.size)
          throw new StartError('"refuse" was given something else than one of the rows. Give it the very object');
        return reasons;
      }),
    async close() {
      link.close();
      await closing;
    },
  };
}

function rowOf({ fields, values }: AnyTuple): unknown {
  return Object.fromEntries(fields.map((field, index) => [field, values[index]]));
}
