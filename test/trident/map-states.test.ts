import { describe, expect, onTestFinished, test } from "vitest";
import { LmdbStore } from "../../src/state/lmdb/lmdb-store.ts";
import { MemoryStore } from "../../src/state/memory-store.ts";
import { count, END, fixedBatchSpout, opaqueMap, opaqueSpout, trident } from "../../src/trident/index.ts";
import { partitionOf } from "../../src/values/partition.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { add, mapStateContract, Stage } from "./map-state-contract.ts";
import { runToEnd, stateFolder } from "./support.ts";

mapStateContract("memory", () => new MemoryStore());
mapStateContract("lmdb", () => {
  const store = new LmdbStore({ folder: scratchFolder(), tenant: { id: "maps" } });
  onTestFinished(() => store.close());
  return store;
});

const newStage = () => new Stage(new MemoryStore());

test.for([
  ["opaque", "[2,5,2]"],
  ["transactional", "[2,5]"],
  ["non-transactional", "5"],
] as const)("a %s row is stored as %s, and is refused under another kind", async ([kind, text]) => {
  const stage = newStage();
  const tasks = await stage.tasks(kind);
  await add(tasks, stage.batch(1), { a: 2 });
  await add(tasks, stage.batch(2), { a: 3 });
  const [row] = await (await stage.table("counts")).get([{ partition: partitionOf(["a"], [0]), key: '["a"]' }]);
  expect(row.value).toBe(text);
  expect(await tasks[0].entries()[Symbol.asyncIterator]().next()).toMatchObject({ value: [[["a"], 5]] });
  const other = kind === "opaque" ? "transactional" : "opaque";
  await expect(stage.tasks(other)).rejects.toThrow(`was written as ${kind}, and is now declared ${other}`);
});

test("a state of a newer format is refused", async () => {
  const stage = newStage();
  await (await stage.table("counts:batches")).write([{ partition: 0, key: '"head"', value: '{"version":2}' }], 1);
  await expect(stage.tasks("opaque")).rejects.toThrow('state "counts" has format 2');
});

test("values come back from the store as they went in", async () => {
  const stage = newStage();
  const values = [2n ** 70n, 2 ** 60, -0.5, null, "é\n", [1, { __proto__: null, 2: 1, b: [] }], false];
  const keys = values.map((_, index) => [index, "x"]);
  const [[state], batch] = [await stage.tasks("opaque"), stage.batch(1)];
  await state.begin(batch);
  await state.multiUpdate(keys, (_, index) => values[index]);
  expect(await (await stage.tasks("opaque"))[0].multiGet(keys)).toEqual(values);
});

test("the cache spares reads of the store, and a small one gives the same counts", async () => {
  async function readsWith(bytes: number) {
    const stage = newStage();
    let reads = 0;
    const gate = (operation) => operation === "get" && reads++;
    const tasks = await stage.tasks("opaque", 1, { gate, config: { "shamal.state.cache.bytes": bytes } });
    const ones = Object.fromEntries([..."abcdefgh"].map((word) => [word, 1]));
    for (let txid = 1; txid <= 5; txid++) await add(tasks, stage.batch(txid), ones);
    expect(await stage.stored("opaque", ["a", "h"])).toEqual({ a: 5, h: 5 });
    return reads;
  }
  expect((await readsWith(500)) - (await readsWith(2 ** 20))).toBe(4);
});

test("an updater's mistakes are named", async () => {
  const stage = newStage();
  const [state] = await stage.tasks("opaque", 2);
  const [own, foreign] = [0, 1].map((index) => [..."abcdefgh"].find((word) => partitionOf([word], [0]) % 2 === index));
  const update = async (words, value = 1) => {
    await state.begin(stage.batch(1));
    return state.multiUpdate(
      words.map((word) => [word]),
      () => value,
    );
  };
  await expect(update([own, own])).rejects.toThrow(`the key ["${own}"] twice`);
  await expect(update([foreign])).rejects.toThrow("Use partitionBy()");
  await expect(update([own], new Uint8Array(1))).rejects.toThrow("state is JSON");
  await update([own]);
  await expect(state.multiUpdate([[own]], () => 1)).rejects.toThrow("takes one multiUpdate in each batch");
  expect(opaqueMap({ stor: "lmdb" }).fault).toContain('Did you mean "store"?');
  expect(opaqueMap({ store: 3 }).fault).toContain("has the store 3");
});

describe("in a run", () => {
  test("a partition that is out of reach in the replay is counted once, when it is back", async () => {
    const rows = { near: ["a", "b"], far: ["b", "c", "d", "e"] };
    const [committed, seen] = [[], {}];
    let phase = "first";
    const words = opaqueSpout({
      outputs: ["word"],
      pollMs: 1,
      planner: () => ({
        partitions: () => Object.keys(rows),
        next(partition, previous) {
          if (partition === "far" && phase === "failed") throw new Error("no route");
          return previous ? END : true;
        },
        success(ranges) {
          committed.push([...ranges.keys()]);
          phase = "back";
        },
      }),
      reader: () => ({ emit: (partition, _range, out) => rows[partition].map((word) => out.emit([word])) }),
    });
    const built = trident("outage");
    built
      .newStream("words", words)
      .groupBy("word")
      .persistentAggregate("counts", opaqueMap(), { count: count() })
      .parallelismHint(3)
      .newValuesStream()
      .global()
      .peek(({ word, count }) => {
        if (phase !== "first") seen[word] = count;
        else if (word === "e") {
          phase = "failed";
          throw new Error("after the writes");
        }
      });
    const { logs } = await runToEnd(built);
    expect([committed, seen]).toEqual([[["near"], ["far"]], { a: 1, b: 2, c: 1, d: 1, e: 1 }]);
    expect(logs.filter((line) => line.includes("without partition"))).toEqual([
      expect.stringMatching(/"far".*no route/),
    ]);
  });

  test("counts go on across runs with other numbers of tasks", async () => {
    const [stateDir, seen] = [stateFolder(), {}];
    const letters = [..."abcdefgh"];
    for (const [index, tasks] of [2, 5, 1].entries()) {
      const built = trident("rescaled");
      const rows = [...letters.join("").repeat(index + 1)].map((word) => [word]);
      built
        .newStream("words", fixedBatchSpout({ fields: ["word"], rows, batchSize: 3 }))
        .parallelismHint(2)
        .groupBy("word")
        .persistentAggregate("counts", opaqueMap(), { count: count() })
        .parallelismHint(tasks)
        .newValuesStream()
        .peek(({ word, count }) => Object.assign(seen, { [word]: count }));
      expect((await runToEnd(built, { stateDir })).logs).toEqual([]);
    }
    expect(seen).toEqual(Object.fromEntries(letters.map((word) => [word, 3])));
  });

  test("a fixed row of the wrong length is refused", () => {
    const { fault } = fixedBatchSpout({ fields: ["a", "b"], rows: [[1, 2], [3]] });
    expect(fault).toBe('has an option "rows.1" that is [3]. It must be a list of 2 values, for [a, b].');
  });
});
