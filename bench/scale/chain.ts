// Tracked tuples of one size, through a chain of Python bolts that pass them on.
import { appendFileSync } from "node:fs";
import { basicBolt, shellBolt, shellSpout, spout, topology } from "shamal";

export interface Shape {
  /** Of each tuple. With 0 nothing is sent, and the spout is a child too. */
  readonly bytes: number;
  readonly bolts: number;
  /** Of each bolt. */
  readonly tasks: number;
}

export interface Progress {
  readonly acked: number;
  readonly failed: number;
}

const REPORT_MS = 50;
const outputs = ["payload"] as const;
/** Every hop has the same field, so for the builder's types they go by one name. */
const hop = (n: number) => `hop${n}` as "hop";

function sender(payload: string, progressFile: string) {
  return spout({
    outputs,
    create() {
      const progress = { acked: 0, failed: 0 };
      let emitted = 0;
      // Replacing a file would wait for the disk.
      setInterval(() => appendFileSync(progressFile, `${JSON.stringify(progress)}\n`), REPORT_MS).unref();
      return {
        next: (out) => void out.emit([payload], { id: emitted++ }),
        ack: () => void progress.acked++,
        fail: () => void progress.failed++,
      };
    },
  });
}

export default (config: Readonly<Record<string, unknown>>) => {
  const { bytes, bolts, tasks } = config["workload.shape"] as Shape;
  const payload = "sand ".repeat(bytes / 5);
  const silent = shellSpout({ command: ["python3", "relay.py", "silent"], outputs });
  const relay = shellBolt({ command: ["python3", "relay.py", "relay"], outputs });
  const check = basicBolt({
    create: () => ({
      execute({ values }) {
        if (values[0] !== payload) throw new Error("a payload was altered");
      },
    }),
  });
  const source = bytes ? sender(payload, String(config["workload.out"])) : silent;
  let chain = topology("chain").spout(hop(0), source);
  for (let n = 1; n <= bolts; n++) chain = chain.bolt(hop(n), { from: hop(n - 1) }, relay, { parallelism: tasks });
  return chain.bolt("check", { from: hop(bolts) }, check);
};
