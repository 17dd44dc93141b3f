import { shellBolt } from "shamal";
import { linearDrpc, requestBolt } from "shamal/drpc";

const words = linearDrpc("f").bolt("split", shellBolt({ command: ["split"], outputs: ["request", "word"] }));

words.gather("all", { grouping: { fields: ["request", "word"] } });
// @ts-expect-error The stage before it has no such field.
words.gather("all", { grouping: { fields: ["args"] } });

words.bolt(
  "count",
  requestBolt({
    outputs: ["request", "count"],
    create: (request) => ({
      // @ts-expect-error A misspelt input.
      execute: (tuple) => void tuple.get("wrod"),
      // @ts-expect-error A misspelt output.
      finish: (out) => void out.emit({ request, cuont: 1 }),
    }),
  }),
);
