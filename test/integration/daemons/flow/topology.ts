// Nothing is tracked and the sink lags, so only a whole drain brings every tuple of the file `sent` to the file `got`.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { basicBolt, spout, topology } from "shamal";

export default ({ out, version }) => {
  let dueMs = 0;
  const next = (output) => {
    if (Date.now() < dueMs) return;
    dueMs = Date.now() + 20;
    const id = `${version} ${randomUUID()}`;
    appendFileSync(`${out}/sent`, `${id}\n`);
    output.emit([id]);
  };
  const sink = ({ log }) => ({
    async execute({ values }) {
      log.debug("in detail");
      await delay(30);
      appendFileSync(`${out}/got`, `${values[0]}\n`);
    },
  });
  return topology("flow", { config: { "topology.workers": 2, "topology.message.timeout.secs": 600 } })
    .spout("ids", spout({ outputs: ["id"], create: () => ({ next }) }))
    .bolt("sink", { from: "ids", grouping: "shuffle" }, basicBolt({ create: sink }), { parallelism: 2 });
};
