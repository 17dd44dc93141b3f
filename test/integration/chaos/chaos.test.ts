import process from "node:process";
import { expect, onTestFinished, test } from "vitest";
import { Random } from "../../../src/engine/random.ts";
import { basicBolt, iterableSpout, shellBolt, topology } from "../../../src/index.ts";
import { Rig, statsOf } from "../../support/child-rig.ts";

const STRIKE_EVERY = 12_000;

/** Strikes follow the sink's progress, so a faster machine sees as many. */
test.each([
  ["[ci] 240,000", 240_000, 0],
  ["a million", 1_000_000, 5],
])(
  "%s tracked tuples all arrive and are acked while children are killed and stopped",
  { timeout: 600_000 },
  async (_, tuples, fewStrikes) => {
    const rig = new Rig();
    const random = new Random([2026]);
    const strikes = { kill: 0, pause: 0, hang: 0 };

    function signal(pid, name) {
      try {
        return process.kill(pid, name);
      } catch {
        return false;
      }
    }

    function strike() {
      const newest = new Map(rig.children.map(({ task, pid }) => [task, pid]));
      const pid = [...newest.values()][random.below(newest.size)];
      const kind = ["kill", "kill", "pause", "pause", "hang"][random.below(5)];
      if (!signal(pid, kind === "kill" ? "SIGKILL" : "SIGSTOP")) return;
      strikes[kind]++;
      if (kind !== "pause") return;
      const timer = setTimeout(() => signal(pid, "SIGCONT"), random.below(400));
      onTestFinished(() => clearTimeout(timer));
    }

    const seen = new Uint8Array(tuples);
    let distinct = 0;
    function execute(tuple) {
      if (seen[tuple.get("n")] === 1) return;
      seen[tuple.get("n")] = 1;
      if (++distinct % STRIKE_EVERY === 0) strike();
    }
    function* source() {
      for (let n = 0; n < tuples; n++) yield [n];
    }
    const batched = rig.storm("class B(storm.BasicBolt):\n  def process(self, tup): storm.emit(tup.values)\nB().run()");
    const plain = rig.plain(`
    handshake()
    for each in tuples():
        send(command="emit", tuple=each["tuple"], anchors=[each["id"]], need_task_ids=False); ack(each)`);
    const built = topology("chaos", {
      config: { "topology.subprocess.timeout.secs": 1, "topology.max.spout.pending": 2000 },
    })
      .spout("source", iterableSpout({ outputs: ["n"], source, replayDelayMs: 10 }))
      .bolt("batched", { from: "source" }, shellBolt({ ...batched, outputs: ["n"] }), { parallelism: 2 })
      .bolt("plain", { from: "batched", grouping: { fields: ["n"] } }, shellBolt({ ...plain, outputs: ["n"] }), {
        parallelism: 2,
      })
      .bolt("sink", { from: "plain" }, basicBolt({ create: () => ({ execute }) }));

    const summary = await rig.run(built);
    expect([distinct, statsOf(summary, "source").acked, summary.losses, summary.clean]).toEqual([
      tuples,
      tuples,
      [],
      true,
    ]);
    expect(Math.min(...Object.values(strikes))).toBeGreaterThan(fewStrikes);
    expect(statsOf(summary, "source").failed).toBeGreaterThan(0);
    expect(rig.log).toContain("hung: it was silent");
  },
);
