import { expect, test } from "vitest";
import { sleep } from "../../src/engine/clock.ts";
import { Random } from "../../src/engine/random.ts";
import { basicBolt, bolt, spout, topology } from "../../src/index.ts";
import { SimulatedWorkers } from "./simulated-workers.ts";

const SEEDS = 200;
const IDS_PER_TASK = 25;
const FAN_OUT = 2;
const GROUPINGS = ["shuffle", "local-or-shuffle", "none", "global", { fields: ["path"] }, { partialKey: ["path"] }];

/** A chain in which each bolt doubles a tuple, or joins two. What outlives a process is kept here. */
class World {
  acked = new Set();
  /** By attempt, the leaves that have reached the sink. */
  leaves = new Map();
  verdicts = new Map();
  violations = [];
  /** Set when the last mishap is over. */
  isCalm = false;
  #sequence = 0;

  constructor(seed) {
    this.random = new Random([seed, 5]);
    const pick = (list) => list[this.random.below(list.length)];
    this.spoutTasks = pick([1, 2]);
    this.stages = Array.from({ length: pick([1, 2, 3]) }, () => ({
      grouping: pick(GROUPINGS),
      parallelism: pick([1, 2, 3]),
    }));
    this.config = {
      "topology.max.spout.pending": pick([2, 10, 0]),
      "topology.executor.receive.buffer.size": pick([1, 8, 32768]),
      // Longer than the simulation, so that a tree can only fail because its loss was noticed.
      "topology.message.timeout.secs": 100_000,
    };
  }

  build = (process) => {
    let built = topology("world").spout("0", this.#source(process), { parallelism: this.spoutTasks });
    for (const [index, { grouping, parallelism }] of this.stages.entries()) {
      built = built.bolt(`${index + 1}`, { from: `${index}`, grouping }, this.#doubler(process), { parallelism });
    }
    return built.bolt("sink", { from: `${this.stages.length}` }, this.#sink(), { parallelism: 2 });
  };

  #source(process) {
    const create = ({ taskIndex }) => {
      const left = Array.from({ length: IDS_PER_TASK }, (_, n) => `${taskIndex}/${n}`).filter(
        (id) => !this.acked.has(id),
      );
      let open = 0;
      const hear = ({ attempt }) => {
        open--;
        if (this.verdicts.has(attempt)) this.violations.push(`${attempt} had two verdicts`);
        this.verdicts.set(attempt, true);
      };
      return {
        next: (out) => {
          if (left.length === 0) return open === 0 && this.isCalm ? out.finish() : undefined;
          const [id, attempt] = [left.shift(), ++this.#sequence];
          open++;
          this.leaves.set(attempt, new Set());
          out.emit([[attempt], "", attempt], { id: { id, attempt } });
          return sleep(process.clock, this.random.below(4));
        },
        ack: (message) => {
          hear(message);
          const { size } = this.leaves.get(message.attempt);
          if (size !== FAN_OUT ** this.stages.length)
            this.violations.push(`${message.id} was acked with ${size} leaves`);
          this.acked.add(message.id);
        },
        fail: (message) => {
          hear(message);
          left.push(message.id);
        },
      };
    };
    return spout({ outputs: ["attempts", "path", "order"], create });
  }

  /** Also checks that no task's tuples overtake one another. */
  #orderCheck() {
    const latest = new Map();
    return (tuple) => {
      if (tuple.get("order") < latest.get(tuple.task))
        this.violations.push(`task ${tuple.task} was heard out of order`);
      latest.set(tuple.task, tuple.get("order"));
    };
  }

  #doubler(process) {
    const create = () => {
      const check = this.#orderCheck();
      const held = [];
      const work = (tuples, out) => {
        for (const path of new Set(tuples.map((tuple) => tuple.get("path")))) {
          const anchors = tuples.filter((tuple) => tuple.get("path") === path);
          const attempts = anchors.flatMap((tuple) => tuple.get("attempts"));
          for (let branch = 0; branch < FAN_OUT; branch++)
            out.emit([attempts, path + branch, ++this.#sequence], { anchors });
        }
        for (const tuple of tuples) out[this.random.below(100) === 0 ? "fail" : "ack"](tuple);
      };
      return {
        execute: (tuple, out) => {
          check(tuple);
          if (this.random.below(2) === 0) work([tuple], out);
          else if (held.push(tuple) === 1) process.clock.after(this.random.below(5), () => work(held.splice(0), out));
        },
      };
    };
    return bolt({ outputs: ["attempts", "path", "order"], create });
  }

  #sink() {
    const create = () => {
      const check = this.#orderCheck();
      return {
        execute: (tuple) => {
          check(tuple);
          for (const attempt of tuple.get("attempts")) this.leaves.get(attempt).add(tuple.get("path"));
        },
      };
    };
    return basicBolt({ create });
  }
}

async function mishaps(workers, counts) {
  const { clock, random } = workers;
  for (let left = 4; left > 0; left--) {
    await clock.sleep(10 + random.below(20));
    const seat = random.below(workers.seats.length);
    const victim = workers.at(seat);
    const kind = ["drop", "kill", "cut off"][random.below(3)];
    counts[kind]++;
    if (kind === "drop") {
      for (const connection of workers.connections) if (random.below(2) === 0) connection.sever();
      continue;
    }
    if (kind === "kill") workers.kill(victim);
    else victim.isCutOff = true;
    await clock.sleep(random.below(30));
    await workers.start(seat);
    // The link returns once the successor is known, while the old process is still running.
    clock.after(25, () => Object.assign(victim, { isCutOff: false }));
  }
}

test(`with delays, drops, kills and partitions, nothing is lost, reordered or acked early: ${SEEDS} seeds`, {
  timeout: 300_000,
}, async () => {
  const counts = { drop: 0, kill: 0, "cut off": 0, replays: 0 };
  for (let seed = 1; seed <= SEEDS; seed++) {
    const world = new World(seed);
    const workers = new SimulatedWorkers(seed, 2 + (seed % 3), world.build, world.config);
    await workers.run(() => mishaps(workers, counts).then(() => Object.assign(world, { isCalm: true })));
    expect([seed, world.violations, world.acked.size]).toEqual([seed, [], world.spoutTasks * IDS_PER_TASK]);
    counts.replays += world.leaves.size - world.acked.size;
  }
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(SEEDS);
});
