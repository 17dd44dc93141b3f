// `workload.lines` words, all different, into a Python counter with durable state, which then adds its counts up.
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellBolt, spout, topology } from "shamal";

const REPORT_ID = -1;

const words = spout({
  outputs: ["word"],
  streams: { report: ["folder"] },
  create({ config }) {
    const [folder, count] = [String(config["workload.out"]), Number(config["workload.lines"])];
    const startedMs = performance.now();
    let [emitted, acked, secs] = [0, 0, 0];

    function writeResult(): void {
      const totals = readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).total);
      const result = {
        counts_ok: totals.reduce((sum, total) => sum + total, 0) === count,
        lines_per_sec: count / secs,
      };
      writeFileSync(join(folder, "result.tmp"), JSON.stringify(result));
      renameSync(join(folder, "result.tmp"), join(folder, "result.json"));
    }

    return {
      next(out) {
        if (emitted < count) {
          out.emit([`word ${emitted}`], { id: emitted++ });
        } else if (acked === count && secs === 0) {
          secs = (performance.now() - startedMs) / 1000;
          out.emit([folder], { stream: "report", id: REPORT_ID });
        }
      },
      ack: (id) => (id === REPORT_ID ? writeResult() : void acked++),
      fail: writeResult,
    };
  },
});

const config = { "topology.message.timeout.secs": 300, "topology.subprocess.timeout.secs": 300 };

export default topology("many-keys", { config })
  .spout("words", words)
  .bolt(
    "count",
    [
      { from: "words", grouping: { fields: ["word"] } },
      { from: "words", stream: "report", grouping: "all" },
    ],
    shellBolt({ command: ["python3", "with_state.py", "total"], state: true }),
    { parallelism: 2 },
  );
