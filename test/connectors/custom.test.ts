import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { batchedSink, reliableSpout } from "../../src/connectors/index.ts";
import { MemoryStore } from "../../src/state/memory-store.ts";
import { stateStoreContract } from "../../src/testing/index.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { eventually, feeding, reading } from "./support.ts";

const recordsOf = (...texts) => texts.map((data, at) => ({ data, position: { at } }));

test("a user's source hears of each ack, and advances only as far as there is no gap", async () => {
  const [reads, acked, marks] = [[recordsOf("1", Buffer.from("{oops"), "3", "4")], [], []];
  const open = () => ({
    read: () => reads.shift(),
    ack: (records) => acked.push(...records.map(({ position }) => position.at)),
    advance: ({ position }) => marks.push(position.at),
  });
  let isFailing = true;
  const run = reading(reliableSpout({ format: "json", open }), {
    verdictOf: ([n]) => (n === 3 && isFailing ? "fail" : "ack"),
  });
  await eventually(() => expect([acked.toSorted(), marks.at(-1)]).toEqual([[0, 1, 3], 1]));
  isFailing = false;
  expect(await run.ended).toMatchObject({ clean: true });
  expect([acked.at(-1), marks.at(-1)]).toEqual([2, 3]);
  expect(run.errors).toEqual([["{oops", expect.stringContaining("not JSON"), { at: 1 }]]);
});

test("a source that throws is closed and opened again", async () => {
  const calls = [];
  const reads = [() => [], () => Promise.reject(new Error("cut off")), () => recordsOf({ a: 1 }), () => undefined];
  const open = () => calls.push("open") && { read: () => reads.shift()(), close: () => calls.push("close") };
  const run = reading(reliableSpout({ open }));
  await run.ended;
  expect([calls, run.rows]).toEqual([["open", "close", "open", "close"], [[{ a: 1 }, { at: 0 }]]]);
});

test("a writer that throws is replaced, and a row that it refuses is set aside", async () => {
  const [file, written, calls] = [join(scratchFolder(), "dead"), [], []];
  const write = (rows, refuse) => {
    if (calls.length === 1) throw new Error("cut off");
    for (const row of rows) row.n === 2 ? refuse(row, "it is even") : written.push(row);
  };
  const sink = batchedSink({ open: () => calls.push("open") && { write, close: () => calls.push("close") } });
  await feeding(sink, ["n"], [[1], [2], [3]], { config: { "shamal.dead.letter.file": file } }).ended;
  expect(calls).toEqual(["open", "close", "open", "close"]);
  expect(written).toEqual([{ n: 1 }, { n: 3 }]);
  expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({ values: [2], error: "it is even" });
});

test.each([
  [{ fromat: "json", open() {} }, /"fromat" that is unknown.*"format"/],
  [{ open: () => ({}) }, /It must give an object with the method "read"/],
  [{ open: () => ({ read: () => ["text"] }) }, /"read" gave "text". It must give a list of records/],
])("a mistake in a user's spout is explained: %#", async (options, message) => {
  await expect(reading(reliableSpout(options)).ended).rejects.toThrow(message);
});

test("the contract catches a store that ignores stamps", async () => {
  const store = new MemoryStore();
  const open = async (...given) => {
    const table = await store.open(...given);
    return { get: (keys) => table.get(keys), write: (changes) => table.write(changes, 0), close: () => table.close() };
  };
  const [plain, , stamps, race] = stateStoreContract(() => ({ open }));
  await plain.run();
  await expect(stamps.run()).rejects.toThrow(/^write must refuse a stamp lower than .*Expected false, but got true/);
  await expect(race.run()).rejects.toThrow("Expected [ '6' ], but got [ '4' ]");
});
