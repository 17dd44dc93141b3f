import { readFileSync } from "node:fs";
import { join } from "node:path";
import { basicBolt, field, iterableSpout, topology } from "shamal";

const lines = iterableSpout({
  outputs: { line: field<string>() },
  source: ({ resources }) =>
    readFileSync(join(resources, "input.txt"), "utf8")
      .split("\n")
      .map((line) => ({ line })),
});

export default topology("word-count")
  .spout("lines", lines)
  .bolt(
    "split",
    { from: "lines" },
    basicBolt({
      outputs: { word: field<string>() },
      create: () => ({
        execute(tuple, out) {
          for (const word of tuple.get("line").toLowerCase().match(/\S+/g) ?? []) out.emit({ word });
        },
      }),
    }),
  )
  .bolt(
    "count",
    { from: "split", grouping: { fields: ["word"] } },
    basicBolt({
      outputs: ["word", "count"],
      create({ log }) {
        const counts = new Map<string, number>();
        return {
          execute(tuple, out) {
            const word = tuple.get("word");
            const count = (counts.get(word) ?? 0) + 1;
            counts.set(word, count);
            log.info(JSON.stringify([word, count]));
            out.emit({ word, count });
          },
        };
      },
    }),
  );
