import process from "node:process";
import { StartError } from "../../engine/errors.ts";
import { LOCAL_INPUT } from "../../topology/checks/local-input.ts";
import { FatalInput } from "../shared/source-spout.ts";
import { contentOf } from "./content.ts";
import { BadFile } from "./format.ts";
import { checkFields, readOptions } from "./format-options.ts";
import { readerBuiltin } from "./reader-builtin.ts";
import { RECEIPTS, Reading } from "./reading.ts";

let isTaken = false;

/** Reads the standard input of `shamal run`, and finishes at its end. */
export const stdinSpout = readerBuiltin(
  {
    name: "stdin",
    summary: "Reads standard input, and finishes at its end.",
    options: readOptions.superRefine(checkFields),
  },
  (options) => ({
    config: { [LOCAL_INPUT]: "stdin", "topology.max.task.parallelism": 1 },
    async open(context) {
      if (isTaken) throw new StartError("standard input can be read only once, and by one spout");
      isTaken = true;
      const reading = new Reading("stdin", options, context);
      const chunks = contentOf(process.stdin);
      let hasEnded = false;
      return {
        ...RECEIPTS,
        async read() {
          if (hasEnded) return undefined;
          try {
            const { done = false, value } = await chunks.next();
            hasEnded = done;
            return reading.take(value);
          } catch (error) {
            throw error instanceof BadFile ? new FatalInput(`stdin ${error.message}`) : error;
          }
        },
        close: () => void process.stdin.destroy(),
      };
    },
  }),
);
