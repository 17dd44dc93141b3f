// The word count on Trident, into an opaque state: the peer of storm/TridentWordCount.java.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Config, field } from "shamal";
import { type BatchSpout, count, opaqueMap, trident } from "shamal/trident";
import { expectedCounts } from "./native-components.ts";

const sentencesIn = (resources: string) => readFileSync(join(resources, "sentences.txt"), "utf8").trimEnd().split("\n");

/** A plan is the number of lines up to the end of its batch. The tasks take a batch each in turn. */
function lines(batchLines: number): BatchSpout<{ sentence: string }, number> {
  return {
    kind: "transactional",
    fields: ["sentence"],
    coordinator: () => ({ plan: (previous = 0) => previous + batchLines }),
    emitter({ resources, taskIndex, taskCount }) {
      const sentences = sentencesIn(resources);
      return {
        emit(end, out, { txid }) {
          if (txid % taskCount !== taskIndex) return;
          for (let at = end - batchLines; at < end; at++) out.emit([sentences[at % sentences.length] as string]);
        },
      };
    },
  };
}

export default function wordCount(config: Config) {
  const [folder, batchLines] = [String(config["workload.out"]), Number(config["workload.batch.lines"])];
  const measureSecs = Number(config["workload.measure.secs"]);
  const measureFrom = performance.now() + 1000 * Number(config["workload.warmup.secs"]);
  /** The last value that the state gave for each word. */
  const counts = new Map<string, number>();
  let [measured, isOver] = [0, false];

  function noteCommit(txid: number, resources: string): void {
    const secs = (performance.now() - measureFrom) / 1000;
    if (secs >= 0 && secs < measureSecs) measured += batchLines;
    if (secs < measureSecs || isOver) return;
    isOver = true;
    const result = {
      counts_ok: isDeepStrictEqual(counts, expectedCounts(sentencesIn(resources), txid * batchLines)),
      lines_per_sec: Math.round(measured / measureSecs),
    };
    writeFileSync(join(folder, "result.tmp"), JSON.stringify(result));
    renameSync(join(folder, "result.tmp"), join(folder, "result.json"));
  }

  const topology = trident("word-count", { config: { "shamal.state.dir": `${folder}/state` } });
  topology
    .newStream("lines", lines(batchLines))
    .parallelismHint(2)
    .flatMap({ word: field<string>() }, ({ sentence }) => sentence.split(" ").map((word) => ({ word })))
    .groupBy("word")
    .persistentAggregate("counts", opaqueMap(), { count: count() })
    .parallelismHint(2)
    .newValuesStream()
    .global()
    .batchBolt({
      outputs: [],
      committer: true,
      create: ({ txid }, { resources }) => ({
        execute: (row) => void counts.set(row.word, row.count),
        finish: () => noteCommit(txid, resources),
      }),
    });
  return topology;
}
