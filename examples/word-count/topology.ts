// lines (TypeScript) → split (Python) → count, rank (TypeScript) → chart (bash) → print (TypeScript)
import { basicBolt, field, iterableSpout, shellBolt, topology } from "shamal";
import { fileLines } from "./file-lines.ts";
import { sampleLines } from "./sample-lines.ts";

// Each line is tracked until all of its words are counted, and is replayed if that fails.
const lines = iterableSpout({
  outputs: { line: field<string>() },
  async *source({ config }) {
    const files = [config["wordcount.files"] ?? []].flat().map(String);
    for await (const line of files.length > 0 ? fileLines(files) : sampleLines()) yield { line };
  },
});

const split = shellBolt({ command: ["python3", "split.py"], outputs: { word: field<string>() } });

const chart = shellBolt({ command: ["bash", "chart.sh"], outputs: ["row"] });

export default topology("word-count", { config: { "topology.max.spout.pending": 2000, "wordcount.top": 10 } })
  .spout("lines", lines)
  .bolt("split", { from: "lines" }, split)
  .bolt(
    "count",
    // A word goes to the same task every time, so each task's counts are whole.
    { from: "split", grouping: { fields: ["word"] } },
    basicBolt({
      outputs: { word: field<string>(), count: field<number>() },
      create() {
        const counts = new Map<string, number>();
        return {
          execute(tuple) {
            const word = tuple.get("word");
            counts.set(word, (counts.get(word) ?? 0) + 1);
          },
          cleanup(out) {
            for (const [word, count] of counts) out.emit({ word, count });
          },
        };
      },
    }),
    { parallelism: 2 },
  )
  .bolt(
    "rank",
    { from: "count", grouping: "global" },
    basicBolt({
      outputs: ["word", "count", "highest"],
      create({ config }) {
        const all: { word: string; count: number }[] = [];
        return {
          execute(tuple) {
            all.push({ word: tuple.get("word"), count: tuple.get("count") });
          },
          // Bolts are cleaned up in graph order, so every count has arrived by now.
          cleanup(out) {
            all.sort((a, b) => b.count - a.count || a.word.localeCompare(b.word));
            const top = all.slice(0, Number(config["wordcount.top"]));
            for (const entry of top) out.emit({ ...entry, highest: top[0]?.count ?? 0 });
          },
        };
      },
    }),
  )
  .bolt("chart", { from: "rank" }, chart)
  .bolt("print", { from: "chart" }, basicBolt({ create: () => ({ execute: (row) => console.log(row.get("row")) }) }));
