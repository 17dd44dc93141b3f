// The word count on Trident, into an opaque state: the peer of storm/TridentWordCount.java.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Config, field } from "shamal";
import { type BatchSpout, count, opaqueMap, trident } from "shamal/trident";
import { expectedCounts } from "./native-components.ts";

/** The last value that the state gave for each word. */
const counts = new Map<string, number>();

const sentencesIn = (resources: string) => readFileSync(join(resources, "sentences.txt"), "utf8").trimEnd().split("\n");

/** A plan is the number of lines up to the end of its batch. */
const lines: BatchSpout<{ sentence: string }, number> = {
  kind: "transactional",
  fields: ["sentence"],
  coordinator({ config, resources }) {
    const [folder, batchLines] = [String(config["workload.out"]), Number(config["workload.batch.lines"])];
    const measureSecs = Number(config["workload.measure.secs"]);
    const measureFrom = performance.now() + 1000 * Number(config["workload.warmup.secs"]);
    const measureTo = measureFrom + 1000 * measureSecs;
    let [planned, measured] = [0, 0];
    return {
      plan(previous = 0) {
        if (performance.now() >= measureTo) return undefined;
        planned = previous + batchLines;
        return planned;
      },
      success(emitted) {
        const now = performance.now();
        if (now >= measureFrom && now < measureTo) measured += batchLines;
        if (now < measureTo || emitted < planned) return;
        const result = {
          counts_ok: isDeepStrictEqual(counts, expectedCounts(sentencesIn(resources), emitted)),
          lines_per_sec: Math.round(measured / measureSecs),
        };
        writeFileSync(join(folder, "result.tmp"), JSON.stringify(result));
        renameSync(join(folder, "result.tmp"), join(folder, "result.json"));
      },
    };
  },
  emitter({ config, resources }) {
    const [sentences, batchLines] = [sentencesIn(resources), Number(config["workload.batch.lines"])];
    return {
      emit(end, out) {
        for (let line = end - batchLines; line < end; line++) out.emit([sentences[line % sentences.length] as string]);
      },
    };
  },
};

export default function wordCount(config: Config) {
  const topology = trident("word-count", { config: { "shamal.state.dir": `${config["workload.out"]}/state` } });
  topology
    .newStream("lines", lines)
    .flatMap({ word: field<string>() }, ({ sentence }) => sentence.split(" ").map((word) => ({ word })))
    .groupBy("word")
    .persistentAggregate("counts", opaqueMap(), { count: count() })
    .parallelismHint(2)
    .newValuesStream()
    .peek((row) => counts.set(row.word, row.count));
  return topology;
}
