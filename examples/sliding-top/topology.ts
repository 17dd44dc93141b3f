// Every minute, the two winds that were reported most in the last three: shamal run examples/sliding-top/topology.ts
import { field, iterableSpout, topology } from "shamal";
import { stdoutSink } from "shamal/connectors";
import { windowed } from "shamal/windowing";

/** Not quite in order, as reports from many stations never are. */
const REPORTS = [
  ["06:00:05", "shamal"],
  ["06:00:40", "khamsin"],
  ["06:01:10", "shamal"],
  ["06:00:55", "shamal"],
  ["06:01:30", "sirocco"],
  ["06:02:15", "sirocco"],
  ["06:02:50", "khamsin"],
  ["06:03:05", "sirocco"],
  ["06:02:45", "sirocco"],
  ["06:04:20", "khamsin"],
] as const;

const reports = iterableSpout({
  outputs: { at: field<string>(), wind: field<string>() },
  source: () => REPORTS.map(([time, wind]) => ({ at: `2025-03-09T${time}Z`, wind })),
});

const top = windowed({
  length: "3m",
  slide: "1m",
  time: { field: "at", lag: "30s" },
  aggregate: { winds: { top: 2, of: "wind" } },
});

export default topology("sliding-top")
  .spout("reports", reports)
  .bolt("top", { from: "reports" }, top)
  .bolt("print", { from: "top" }, stdoutSink({ fields: ["end", "winds"] }));
