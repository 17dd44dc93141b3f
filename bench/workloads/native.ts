// The word count with TypeScript components: the peer of storm/NativeWordCount.java, doing the same work.
import { topology } from "shamal";
import { count, countInputs, lines, split } from "./native-components.ts";

const config = { "topology.max.spout.pending": 1000, "workload.warmup.secs": 20, "workload.measure.secs": 15 };

export default topology("word-count", { config })
  .spout("lines", lines)
  .bolt("split", { from: "lines" }, split)
  .bolt("count", countInputs, count, { parallelism: 2 });
