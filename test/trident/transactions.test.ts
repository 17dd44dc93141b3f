import { describe, expect, test, vi } from "vitest";
import { testTopology } from "../../src/testing/index.ts";
import { type Batch, type BatchSpout, count, END, type Stream, trident } from "../../src/trident/index.ts";
import { listSpout, PlainState, runToEnd, stateFolder } from "./support.ts";

const LINES = [[["a b"], ["b c"]], [["c c"]], [], [["a"]]];
const COUNTS = { a: 2, b: 2, c: 3 };

type Line = { line: string };

function wordCount(spout: BatchSpout<Line, number>, state: PlainState, tap = (stream: Stream<Line>) => stream) {
  const topology = trident("words");
  tap(topology.newStream("lines", spout).parallelismHint(2))
    .each(["word"], ({ line }, emit) => line.split(" ").forEach((word) => void emit({ word })))
    .groupBy("word")
    .persistentAggregate("counts", state, { count: count() })
    .parallelismHint(3);
  return topology;
}

const lines = (batches = LINES, kind?: BatchSpout["kind"]) => listSpout<Line>(["line"], batches, kind);
const txidsOf = (batches: readonly Batch[]) => [...new Set(batches.map(({ txid }) => txid))];

function once(when = (_batch: Batch) => true): (batch?: unknown) => void {
  let isSpent = false;
  return (batch) => {
    if (isSpent || !when(batch as Batch)) return;
    isSpent = true;
    throw new Error("planted");
  };
}

describe("batches", () => {
  test("are counted, and every task commits each one, in txid order", async () => {
    const state = new PlainState();
    const { logs, summary } = await runToEnd(wordCount(lines(), state));
    expect(state.object).toEqual(COUNTS);
    expect(state.commits.map(({ txid }) => txid)).toEqual([1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4]);
    expect([logs, summary.losses]).toEqual([[], []]);
  });

  test("go on from the stored metadata in the next run", async () => {
    const [state, stateDir] = [new PlainState(), stateFolder()];
    await runToEnd(wordCount(lines(LINES.slice(0, 2)), state), { stateDir });
    await runToEnd(wordCount(lines(), state), { stateDir });
    expect(state.object).toEqual(COUNTS);
    expect(txidsOf(state.commits)).toEqual([1, 2, 3, 4]);
    expect(new Set(state.commits.map(({ lineage }) => lineage)).size).toBe(1);
    const attempts = state.commits.map(({ attempt }) => attempt);
    expect(attempts).toEqual(attempts.toSorted((a, b) => a - b));
  });

  test("are replayed after a throw, which the log places in the user's code", async () => {
    const [state, trip] = [new PlainState(), once()];
    const tap = (stream: Stream<Line>) => stream.peek(({ line }) => line === "c c" && trip());
    const { logs, summary } = await runToEnd(wordCount(lines(), state, tap));
    expect(state.object).toEqual(COUNTS);
    expect(logs[0]).toMatch(/^failed batch 2 in peek\(\) at .*transactions.test.ts:\d+: Error: planted/);
    expect(logs[1]).toBe("batch 2 failed while processing. It is replayed in 1 ms");
    expect(summary.losses).toEqual([]);
  });

  test("are replayed with the same txid when a commit fails after its writes", async () => {
    const state = new PlainState();
    state.beforeCommit = once(({ txid }) => txid === 2);
    await runToEnd(wordCount(lines(), state));
    expect(state.object).toEqual(COUNTS);
    expect(txidsOf(state.commits)).toEqual([1, 2, 3, 4]);
  });

  test("are processed while an earlier one commits, up to topology.max.spout.pending", async () => {
    const [state, seen] = [new PlainState(), new Set<string>()];
    const batches = ["1", "2", "3", "4", "5"].map((line) => [[line]]);
    let seenInFirstCommit: string[] = [];
    state.beforeCommit = async ({ txid }) => {
      if (txid > 1) return;
      await vi.waitUntil(() => seen.size >= 3);
      seenInFirstCommit = [...seen];
    };
    const tap = (stream: Stream<Line>) => stream.peek(({ line }) => seen.add(line));
    await runToEnd(wordCount(lines(batches), state, tap), { config: { "topology.max.spout.pending": 3 } });
    expect(seenInFirstCommit).toEqual(["1", "2", "3"]);
  });

  test("start when a spout wakes the coordinator, which does not poll it", async () => {
    const state = new PlainState();
    let [asked, isReady, wake] = [0, false, () => {}];
    const spout: BatchSpout<Line, number> = {
      ...lines(),
      coordinator(context) {
        wake = context.wake;
        return { plan: (previous) => (++asked && !isReady ? undefined : previous === undefined ? 0 : END) };
      },
    };
    let progress = 0;
    const running = runToEnd(wordCount(spout, state), { onProgress: () => progress++ });
    await vi.waitUntil(() => asked > 0 && progress > 0, { timeout: 5000 });
    expect(asked).toBe(1);
    isReady = true;
    wake();
    await running;
    expect(state.object).toEqual({ a: 1, b: 2, c: 1 });
  });
});

describe("a replay", () => {
  /** Its plans rise with every call, so a plan that is asked for again is another. */
  function restless(kind: BatchSpout["kind"], emitted: number[], next = { plan: 0 }): BatchSpout<Line, number> {
    return {
      kind,
      fields: ["line"],
      coordinator: () => ({ plan: (previous) => (previous === undefined ? next.plan++ : END) }),
      emitter: ({ taskIndex }) => ({
        emit(plan, out) {
          if (taskIndex > 0) return;
          emitted.push(plan);
          out.emit([`plan${plan}`]);
        },
      }),
    };
  }

  test.each([
    ["transactional", [0, 0], { plan0: 1 }],
    ["opaque", [0, 1], { plan1: 1 }],
  ] as const)("of a spout that is %s emits the plans %j, in the next run too", async (kind, plans, counts) => {
    const [state, stateDir, emitted, next] = [new PlainState(), stateFolder(), [] as number[], { plan: 0 }];
    const stop = new AbortController();
    state.beforeCommit = () => {
      stop.abort();
      throw new Error("planted");
    };
    const config = { "shamal.restart.backoff.ms": 5000, "shamal.restart.backoff.max.ms": 5000 };
    const first = await runToEnd(wordCount(restless(kind, emitted, next), state), {
      stateDir,
      config,
      signal: stop.signal,
    });
    expect(first.summary.losses).not.toEqual([]);
    state.beforeCommit = () => {};
    await runToEnd(wordCount(restless(kind, emitted, next), state), { stateDir });
    expect([emitted, state.object]).toEqual([plans, counts]);
  });

  test("that an opaque spout has nothing for is still committed, so that the state can undo", async () => {
    const state = new PlainState();
    let asked = 0;
    const spout = { ...lines(LINES, "opaque"), coordinator: () => ({ plan: () => (asked++ === 0 ? 0 : END) }) };
    state.beforeCommit = once();
    await runToEnd(wordCount(spout as BatchSpout<Line, number>, state));
    expect([state.object, txidsOf(state.commits)]).toEqual([{}, [1]]);
  });

  test("follows a timeout, and the rows of the attempt that was still running go nowhere", async () => {
    const state = new PlainState();
    let release: (() => void) | undefined;
    const tap = (stream: Stream<Line>) =>
      stream.peek(({ line }) => {
        if (line !== "c c") return;
        if (release) return release();
        return new Promise<void>((resolve) => {
          release = resolve;
        });
      });
    await runToEnd(wordCount(lines(), state, tap), { config: { "topology.message.timeout.secs": 0.3 } });
    expect(state.object).toEqual(COUNTS);
  });
});

test("chunks and signals that are lost at random cost only replays", async () => {
  const state = new PlainState();
  const config = { "shamal.restart.backoff.ms": 1, "shamal.restart.backoff.max.ms": 1 };
  const topology = wordCount(lines([...LINES, ...LINES, ...LINES]), state);
  const running = await testTopology(topology, { config, failures: { lines: 0.05, counts: 0.05 } });
  await running.until(() => running.logs.some(({ message }) => message.startsWith("the input has ended")));
  await running.stop();
  expect(running.failed("coordinator").length).toBeGreaterThan(3);
  expect(state.object).toEqual({ a: 6, b: 6, c: 9 });
});

test("a committer finishes each batch once, in txid order, after the batch bolts before it", async () => {
  const [topology, finished, trip] = [trident("sums"), [] as number[][], once(({ txid }) => txid === 2)];
  const summing = (end: (total: number, batch: Batch, emit: (row: number[]) => void) => void) => (batch: Batch) => {
    let total = 0;
    return {
      execute({ n }: { n: unknown }) {
        total += n as number;
      },
      finish: (emit: (row: number[]) => void) => end(total, batch, emit),
    };
  };
  topology
    .newStream("numbers", listSpout<{ n: number }>(["n"], [[[1], [2], [3]], [[4]], []]))
    .shuffle()
    .batchBolt({ outputs: ["n"], create: summing((total, batch, emit) => [trip(batch), emit([total])]) })
    .parallelismHint(3)
    .global()
    .batchBolt({ committer: true, create: summing((total, { txid }) => finished.push([txid, total])) });
  await runToEnd(topology);
  expect(finished).toEqual([
    [1, 6],
    [2, 4],
    [3, 0],
  ]);
});

test("Trident refuses to run untracked", async () => {
  const running = runToEnd(wordCount(lines(), new PlainState()), { config: { "topology.acker.executors": 0 } });
  await expect(running).rejects.toThrow('Trident must track its batches, and "topology.acker.executors" is 0');
});
