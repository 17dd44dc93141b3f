import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../src/engine/random.ts";
import { bolt, spout, topology } from "../../src/index.ts";
import { simulate } from "../support/simulation.ts";

const ROOTS_PER_TASK = 12;
const MAX_HOPS = 4;
const PROMPT_MS = 1000;

const graphs = fc.record({
  seed: fc.integer(),
  spoutTasks: fc.integer({ min: 1, max: 2 }),
  maxPending: fc.constantFrom(0, 1, 5),
  queueSize: fc.constantFrom(1, 8, 32768),
  failPercent: fc.constantFrom(0, 0, 3),
  bolts: fc.array(
    fc.record({
      tasks: fc.integer({ min: 1, max: 3 }),
      concurrency: fc.constantFrom(1, 3),
      // A source is picked among all components, later ones too, which makes cycles.
      inputs: fc.array(
        fc.record({
          source: fc.nat(),
          grouping: fc.constantFrom("shuffle", "none", "all", "global", { fields: ["id"] }, { partialKey: ["id"] }),
        }),
        { minLength: 1, maxLength: 2 },
      ),
    }),
    { minLength: 1, maxLength: 5 },
  ),
});

/** Follows every tree with plain counting, which is what the acker's checksums must agree with. */
class Model {
  trees = new Map();
  violations = [];
  #emits = 0;
  /** Set by the build. */
  clock;

  emit(out, roots, hops, options) {
    const taskIds = out.emit({ id: this.#emits++, roots, hops }, options);
    for (const root of roots) this.trees.get(root).open += taskIds.length;
  }

  mark(tuple, change) {
    for (const root of tuple.get("roots")) change(this.trees.get(root));
  }

  verdict(root, verdict) {
    const tree = this.trees.get(root);
    tree.verdicts.push(verdict);
    if (verdict === "ack" && tree.open !== 0) this.violations.push(`${root} was acked with ${tree.open} open`);
    if (verdict === "fail" && !tree.spoiled) this.violations.push(`${root} failed for no reason`);
    if (this.clock.now() - tree.failedMs > PROMPT_MS) this.violations.push(`${root} was failed only by its timeout`);
  }
}

function modelSpout(model) {
  return spout({
    outputs: ["id", "roots", "hops"],
    create({ taskId }) {
      let count = 0;
      return {
        next(out) {
          if (count === ROOTS_PER_TASK) return out.finish();
          const root = `${taskId}/${count++}`;
          model.trees.set(root, { open: 0, spoiled: false, verdicts: [] });
          model.emit(out, [root], 0, { id: root });
        },
        ack: (root) => model.verdict(root, "ack"),
        fail: (root) => model.verdict(root, "fail"),
      };
    },
  });
}

function modelBolt(model, { concurrency }, failPercent, random, clock) {
  const spoil = (tuple) => model.mark(tuple, (tree) => Object.assign(tree, { spoiled: true }));
  const failing = (tuple) => model.mark(tuple, (tree) => (tree.failedMs ??= clock.now()));
  const unlucky = () => random.below(100) < failPercent;

  function work(tuples, out) {
    const roots = [...new Set(tuples.flatMap((tuple) => tuple.get("roots")))];
    const hops = 1 + Math.max(...tuples.map((tuple) => tuple.get("hops")));
    // The engine has a path for one anchor, and another for a list.
    const anchors = tuples.length === 1 && random.below(2) === 0 ? tuples[0] : tuples;
    for (let left = hops < MAX_HOPS ? random.below(3) : 0; left > 0; left--) model.emit(out, roots, hops, { anchors });
    for (const tuple of tuples) {
      if (!unlucky()) {
        model.mark(tuple, (tree) => tree.open--);
        out.ack(tuple);
        continue;
      }
      spoil(tuple);
      // Half are failed, and half are dropped to time out.
      if (random.below(2) === 0) continue;
      failing(tuple);
      out.fail(tuple);
    }
  }

  return bolt({
    outputs: ["id", "roots", "hops"],
    concurrency,
    create() {
      const held = [];
      return {
        execute(tuple, out) {
          if (unlucky()) {
            spoil(tuple);
            failing(tuple);
            throw new Error("unlucky");
          }
          const style = random.below(3);
          if (style === 0) return work([tuple], out);
          if (style === 1) return clock.sleep(random.below(3)).then(() => work([tuple], out));
          if (held.push(tuple) === 1) clock.after(random.below(5), () => work(held.splice(0), out));
        },
      };
    },
  });
}

function build(graph, model, clock) {
  model.clock = clock;
  const random = new Random([graph.seed, 3]);
  const ids = ["source", ...graph.bolts.map((_, index) => `bolt${index}`)];
  let built = topology("random").spout("source", modelSpout(model), { parallelism: graph.spoutTasks });
  graph.bolts.forEach((each, index) => {
    const inputs = each.inputs.map(({ source, grouping }, at) => ({
      from: ids[source % (at === 0 ? index + 1 : ids.length)],
      grouping,
    }));
    const distinct = inputs.filter(({ from }, at) => inputs.findIndex((other) => other.from === from) === at);
    built = built.bolt(ids[index + 1], distinct, modelBolt(model, each, graph.failPercent, random, clock), {
      parallelism: each.tasks,
    });
  });
  return built;
}

test("on random graphs, each tracked emit gets one verdict, and an ack only when its whole tree is done", async () => {
  const seen = { ack: 0, fail: 0 };
  const holds = async (graph) => {
    const model = new Model();
    const config = {
      "topology.message.timeout.secs": 20,
      "topology.max.spout.pending": graph.maxPending,
      "topology.executor.receive.buffer.size": graph.queueSize,
    };
    await simulate((clock) => build(graph, model, clock), { seed: graph.seed, config });
    expect(model.violations).toEqual([]);
    expect(model.trees.size).toBe(graph.spoutTasks * ROOTS_PER_TASK);
    for (const { verdicts, spoiled } of model.trees.values()) {
      expect(verdicts).toEqual([spoiled ? "fail" : "ack"]);
      seen[verdicts[0]]++;
    }
  };
  await fc.assert(fc.asyncProperty(graphs, holds), { seed: 20, numRuns: 150 });
  expect(Math.min(seen.ack, seen.fail)).toBeGreaterThan(100);
});
