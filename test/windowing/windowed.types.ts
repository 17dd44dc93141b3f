// Checked by the compiler alone.
import { basicBolt, field, iterableSpout, shellBolt, topology } from "shamal";
import { windowed } from "shamal/windowing";

const hits = iterableSpout({ outputs: { page: field<string>(), at: field<number>() }, source: () => [] });
const start = topology("t").spout("hits", hits);
const from = { from: "hits" } as const;

start.bolt("w", from, windowed({ length: "1m", key: "page", time: { field: "at" }, aggregate: { n: "count" } })).bolt(
  "next",
  { from: "w", grouping: { fields: ["page"] } },
  basicBolt({
    create: () => ({
      execute(tuple) {
        tuple.get("n") satisfies number;
        tuple.get("end") satisfies string;
        // @ts-expect-error: an aggregating window keeps no tuples
        tuple.get("tuples");
      },
    }),
  }),
);

start
  .bolt(
    "w",
    from,
    windowed(
      { length: 10, key: ["page"] },
      basicBolt({
        outputs: { size: field<number>() },
        create: () => ({
          execute(window, out) {
            out.emit({ size: window.get("tuples").length });
            // @ts-expect-error: a window by count has no bounds
            window.get("start");
          },
        }),
      }),
    ),
  )
  .bolt("sizes", { from: "w", grouping: { fields: ["size"] } }, shellBolt({ command: ["cat"] }))
  .bolt("late", { from: "w", stream: "late" }, shellBolt({ command: ["cat"] }));

start.bolt("w", from, windowed({ gap: "1m" }, shellBolt({ command: ["cat"], outputs: ["a"] })));

// @ts-expect-error: a misspelt key
start.bolt("w", from, windowed({ length: "1m", key: "paeg" }));
// @ts-expect-error: a misspelt field of an aggregate
start.bolt("w", from, windowed({ length: "1m", aggregate: { last: { max: "ta" } } }));
// @ts-expect-error: a misspelt option
windowed({ length: "1m", slid: "1s" });
