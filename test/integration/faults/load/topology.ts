// A steady tracked load. Numbers go through Python to a sink, which records each in the folder `load.out`.
import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import process from "node:process";
import { basicBolt, shellBolt, spout, topology } from "shamal";

const EVERY_MS = 10;
const machine = process.env.MACHINE;

/** Like a queue's consumer, it commits the lowest number not yet acked, and its successor starts from there. */
function numbers(folder) {
  const offsetFile = `${folder}/offset`;
  let offset = existsSync(offsetFile) ? Number(readFileSync(offsetFile, "utf8")) : 0;
  let next = offset;
  let dueMs = 0;
  const acked = new Set();
  const failed = [];
  return {
    next(out) {
      if (failed.length === 0 && Date.now() < dueMs) return;
      const id = failed.shift() ?? next++;
      dueMs = Date.now() + EVERY_MS;
      out.emit([id, machine], { id });
    },
    ack(id) {
      acked.add(id);
      while (acked.delete(offset)) offset++;
      writeFileSync(`${offsetFile}.${machine}`, String(offset));
      renameSync(`${offsetFile}.${machine}`, offsetFile);
    },
    fail: (id) => void failed.push(id),
  };
}

export default (config) => {
  const folder = config["load.out"];
  const record = ({ values }) =>
    appendFileSync(`${folder}/sink`, `${JSON.stringify([Date.now(), machine, ...values])}\n`);
  const byNumber = { fields: ["number"] };
  return topology("load", { config: { "topology.workers": 3, "topology.max.spout.pending": 500 } })
    .spout("numbers", spout({ outputs: ["number", "origin"], create: () => numbers(folder) }))
    .bolt(
      "relay",
      { from: "numbers", grouping: byNumber },
      shellBolt({ command: ["python3", "relay.py"], outputs: ["number", "origin", "pid", "via"] }),
      { parallelism: 3 },
    )
    .bolt(
      "sink",
      { from: "relay", grouping: { fields: ["number", "via"] } },
      basicBolt({ create: () => ({ execute: record }) }),
      {
        parallelism: 3,
      },
    );
};
