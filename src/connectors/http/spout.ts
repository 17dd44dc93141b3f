import { builtin } from "../../topology/builtin.ts";
import type { Value } from "../../values/value.ts";
import { sourceSpout } from "../shared/source-spout.ts";
import { spoutOptions } from "./receiving/options.ts";
import { openSource, type Receipt } from "./receiving/source.ts";

/** Short, since a client is waiting. */
const REPLAY_PAUSES = { delay: 50, maxDelay: 1000 };

/** Emits what is posted to it, and answers a request once its tuples are acked. */
export const httpSpout = builtin(
  { name: "http", role: "spout", summary: "Emits what is posted to it over HTTP.", options: spoutOptions },
  (options) =>
    sourceSpout<{ readonly value: Value; readonly path: string }, Receipt>({
      outputs: ["value", "path"],
      retry: REPLAY_PAUSES,
      open: (context) => openSource(options, context),
    }),
);
