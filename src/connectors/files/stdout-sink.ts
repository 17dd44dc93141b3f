import process from "node:process";
import { ExplainedError } from "../../engine/errors.ts";
import { builtin } from "../../topology/builtin.ts";
import { batchedSink } from "../shared/batched-sink.ts";
import { reasonOf } from "../shared/retry.ts";
import { lineFormat, writeOptions } from "./line-format.ts";

/** Prints a line for each tuple. */
export const stdoutSink = builtin(
  { name: "stdout", role: "bolt", summary: "Prints a line for each tuple.", options: writeOptions },
  (options) =>
    batchedSink<string>({
      batchSize: 1000,
      // The writes of two processes to one pipe may interleave in the middle of a line.
      config: { "topology.max.task.parallelism": 1 },
      async open(context) {
        const format = lineFormat(options);
        let isFirst = true;
        return {
          encode: format.lineOf,
          async write(lines) {
            const text = (isFirst ? format.header() : "") + lines.join("");
            isFirst = false;
            const cause = await new Promise((resolve) => process.stdout.write(text, resolve));
            if (!cause) return;
            const error = new ExplainedError(`cannot write to stdout: ${reasonOf(cause)}`);
            context.abort(error);
            throw error;
          },
          close() {},
        };
      },
    }),
);
