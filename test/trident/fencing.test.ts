// What a coordinator or a window that has been superseded, but is still running, can do.
import { describe, expect, test } from "vitest";
import { MemoryStore } from "../../src/state/memory-store.ts";
import { SliceStore } from "../../src/trident/operators/slice-store.ts";
import { Journal } from "../../src/trident/runtime/journal.ts";

async function sharedTable() {
  const table = await new MemoryStore().open({ topology: "t", table: "t" });
  return { table, context: { openTable: async () => table, taskIndex: 0, taskCount: 1 } };
}

describe("the journal", () => {
  const entry = (txid: number) => ({ txid, timeMs: 1, isLast: false, plans: [["spout", 2n ** 70n]] });

  test("passes to a new coordinator, after which the old one's saves fail", async () => {
    const { context } = await sharedTable();
    const old = await Journal.open(context);
    for (const txid of [1, 2]) old.begin(entry(txid));
    old.commit(entry(1));
    const attempt = old.takeAttempt();
    await old.save();
    const current = await Journal.open(context);
    expect([current.lineage, current.committed, current.pending(2)]).toEqual([old.lineage, entry(1), entry(2)]);
    expect(current.takeAttempt()).toBeGreaterThan(attempt);
    old.commit(entry(2));
    await expect(old.save()).rejects.toThrow("another coordinator has taken over");
    await current.save();
    expect((await Journal.open(context)).committed.txid).toBe(1);
  });

  test("of a newer version is refused", async () => {
    const { table, context } = await sharedTable();
    await table.write([{ partition: 0, key: '"progress"', value: '{"version":2}' }], 0);
    await expect(Journal.open(context)).rejects.toThrow("has version 2, and this Shamal reads version 1");
  });
});

test("a window's slices that an old attempt writes late are void", async () => {
  const { table, context } = await sharedTable();
  const batch = (txid: number, attempt: number) => ({ txid, attempt, lineage: "l" });
  const open = () => new SliceStore(table, "w", "shape", context);
  const add = (store, key: string) =>
    store.changed({ id: key, values: [key] }, { start: 0, end: 1, size: 1, held: [1] });
  const [old, current] = [open(), open()];
  await old.load(batch(1, 10));
  await current.load(batch(1, 11));
  add(current, "kept");
  await current.save(batch(1, 11));
  add(old, "late");
  await expect(old.save(batch(1, 10))).rejects.toThrow('a newer attempt has written window "w"');
  expect((await open().load(batch(2, 12))).map(([key]) => key)).toEqual([["kept"]]);
});
