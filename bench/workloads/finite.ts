// `workload.lines` lines through a Python bolt, with no pending limit: only back pressure keeps memory level.
import { field, shellBolt, topology } from "shamal";
import { count, countInputs, lines } from "./native-components.ts";

const split = shellBolt({ command: ["python3", "with_storm.py", "split"], outputs: { word: field<string>() } });

export default topology("finite-word-count")
  .spout("lines", lines)
  .bolt("split", { from: "lines" }, split)
  .bolt("count", countInputs, count, { parallelism: 2 });
