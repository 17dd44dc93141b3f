// reports (TypeScript) → count (Python) → rank, total (TypeScript). It runs until Ctrl-C.
import { field, shellBolt, topology } from "shamal";
import { intermediateRanker, totalRanker } from "./rankers.ts";
import { reports } from "./reports.ts";

const count = shellBolt({
  command: ["python3", "rolling_count.py"],
  outputs: { word: field<string>(), count: field<number>() },
});

const config = {
  "topology.tick.tuple.freq.secs": 1,
  "rolling.window.ticks": 3,
  "rolling.top": 3,
  "rolling.season.secs": 6,
};

export default topology("rolling-top-words", { config })
  .spout("reports", reports)
  .bolt("count", { from: "reports", grouping: { fields: ["word"] } }, count, { parallelism: 2 })
  .bolt("rank", { from: "count", grouping: { fields: ["word"] } }, intermediateRanker, { parallelism: 2 })
  .bolt("total", { from: "rank", grouping: "global" }, totalRanker);
