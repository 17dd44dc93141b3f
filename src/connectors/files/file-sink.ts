import { resolve } from "node:path";
import { z } from "zod";
import { every } from "../../engine/clock.ts";
import { StartError } from "../../engine/errors.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { builtin } from "../../topology/builtin.ts";
import { batchedSink, type Sink } from "../shared/batched-sink.ts";
import { period } from "../shared/periods.ts";
import { reasonOf } from "../shared/retry.ts";
import { lineFormat, writeOptions } from "./line-format.ts";
import { RollingFile, withSuffix } from "./rolling-file.ts";

const ROLL_CHECK_MS = 250;

/** @documented */
export const fileSinkOptions = z.strictObject({
  path: z.string().min(1).describe("The file to append to. With several tasks, `out.csv` is `out-0.csv`, and so on."),
  roll: z
    .strictObject({
      bytes: z.int().min(1).optional().describe("Once it is this large."),
      every: period.optional().describe("At each multiple of this on the UTC clock."),
      gzip: z.boolean().default(false).describe("Compresses the renamed file."),
    })
    .refine(({ bytes, every }) => bytes ?? every, 'a map with "bytes", "every" or both')
    .optional()
    .describe("Renames the file, as in `out-20300131T235959999Z.csv`, and begins another."),
  sync: z.boolean().default(true).describe("Waits for the disk before acking. Without it, a power cut can lose lines."),
});

const options = fileSinkOptions.extend(writeOptions.shape);

/** Appends a line for each tuple to a file. */
export const fileSink = builtin(
  { name: "file", role: "bolt", summary: "Appends a line for each tuple to a file, which may roll.", options },
  (options) => batchedSink({ batchSize: 10_000, open: (context) => openSink(options, context) }),
);

async function openSink(given: z.output<typeof options>, context: HostContext): Promise<Sink<string>> {
  const path = resolve(context.taskCount > 1 ? withSuffix(given.path, `-${context.taskIndex}`) : given.path);
  const [file, format] = [new RollingFile(path, given.roll, given.sync), lineFormat(given)];
  let work = Promise.resolve();
  // One failure fails all later work: what has reached the file is then unknown.
  const inTurn = (job: () => Promise<void>) => {
    work = work.then(() =>
      job().catch((cause) => {
        const error = new StartError(`cannot write to ${path}: ${reasonOf(cause)}`, { cause });
        context.abort(error);
        throw error;
      }),
    );
    return work;
  };
  await inTurn(() => file.open());
  const rollIfDue = () => void inTurn(() => file.rollIfDue()).catch(() => {});
  const cancel = given.roll?.every ? every(context.clock, ROLL_CHECK_MS, rollIfDue) : undefined;
  return {
    encode: format.lineOf,
    write: (lines) => inTurn(() => file.write(lines, format.header())),
    async close() {
      cancel?.();
      await work.catch(() => {});
      await file.close();
    },
  };
}
