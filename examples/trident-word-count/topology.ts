// Counts the words of a file exactly once, however often it is killed, and stays up to answer queries:
//   shamal run examples/trident-word-count/topology.ts -c input=README.md --state-dir counts
//   curl http://127.0.0.1:3774/drpc/count/the
import { type Config, field } from "shamal";
import { fileBatchSpout } from "shamal/connectors";
import { count, opaqueMap, shellFunction, trident } from "shamal/trident";

const split = shellFunction({ command: ["python3", "words.py"], outputs: { word: field<string>() } });

export default function wordCount({ input }: Config) {
  if (input === undefined) throw new Error("there is no file to count. Name one with -c input=FILE");
  const topology = trident("trident-word-count");

  const counts = topology
    .newStream("lines", fileBatchSpout({ path: String(input) }))
    .flatMap(split)
    .groupBy("word")
    .persistentAggregate("counts", opaqueMap(), { count: count() })
    .parallelismHint(2);

  // A tuple for each word that is asked for, such as [["the",12]].
  topology
    .newDRPCStream("count")
    .flatMap(split)
    .stateQuery(counts, "word")
    .map(["word", "count"], ({ word, count }) => ({ word, count: count ?? 0 }));

  return topology;
}
