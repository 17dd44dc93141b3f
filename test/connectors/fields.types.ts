// Checked by tsc, not run: a spout's fields follow from its options.
import { basicBolt, topology } from "shamal";
import { fileSink, fileSpout, redisStreamSpout, stdoutSink } from "shamal/connectors";

topology("t")
  .spout("rows", fileSpout({ path: "a.csv", format: "csv", fields: ["city"], position: true }))
  .spout("entries", redisStreamSpout({ stream: "s", group: "g" }))
  .bolt(
    "use",
    { from: "rows" },
    basicBolt({
      create: () => ({
        execute(tuple) {
          tuple.get("city").toUpperCase();
          tuple.get("lineNumber").toFixed();
          // @ts-expect-error: CSV has no field "line".
          tuple.get("line");
        },
      }),
    }),
  )
  .bolt("rejected", { from: "rows", stream: "errors" }, fileSink({ path: "errors.jsonl" }))
  .bolt("shown", { from: "entries", grouping: { fields: ["id"] } }, stdoutSink({}));
