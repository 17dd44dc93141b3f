import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import type { StateStore } from "../../src/index.ts";

const quiet = () => {};
const log = { trace: quiet, debug: quiet, info: quiet, warn: quiet, error: quiet };
const at = (key, partition = 0) => ({ partition, key: JSON.stringify(key) });

/** What every `StateStore` must do. `connect` may give the same store twice. `tag` starts each test's name. */
export function stateStoreContract(connect: () => StateStore | Promise<StateStore>, tag = "") {
  async function opened() {
    const [store, topology, life] = [await connect(), `a b/é-${randomUUID()}`, new AbortController()];
    const open = async (table = "t", name = topology) => {
      const result = await store.open({ topology: name, table }, { log, signal: life.signal });
      onTestFinished(() => result.close().then(() => life.abort()));
      return result;
    };
    return { open, topology, table: await open() };
  }
  const valuesIn = async (table, ...keys) => (await table.get(keys)).map((row) => row?.value);
  const scanned = async (table, partitions) => {
    const rows = [];
    for await (const chunk of table.scan(partitions)) rows.push(...chunk);
    return rows.map(({ partition, key, value }) => `${partition} ${key} ${value}`).sort();
  };

  test(`${tag}random writes and deletions read back as from a map, through another handle too`, async () => {
    const { table, open } = await opened();
    const odd = ["", " ", "a b", "a\r\nb", "é😀", "\ud800", "__proto__", "*", "{x}", "k".repeat(300), "l".repeat(5000)];
    const keys = [...odd, `${"l".repeat(5000)}x`, 1, "1", ["a", 1]].map((key, index) =>
      at(key, [0, 1, 839][index % 3]),
    );
    const value = fc.option(fc.constantFrom("1.0", '""', "null", '{"é":[1e400]}', `"${"v".repeat(20_000)}"`));
    const round = fc.uniqueArray(fc.tuple(fc.constantFrom(...keys), value), { selector: ([key]) => key });
    const model = new Map();
    for (const [stamp, changes] of fc.sample(round, { seed: 1, numRuns: 25 }).entries()) {
      for (const [key, text] of changes) model.set(key, text ?? undefined);
      const written = changes.map(([key, text]) => ({ ...key, value: text ?? undefined }));
      expect(await table.write(written, stamp)).toBe(true);
      expect(await valuesIn(table, ...keys)).toEqual(keys.map((key) => model.get(key)));
    }
    const other = await open();
    expect(await valuesIn(other, ...keys)).toEqual(keys.map((key) => model.get(key)));
    if (other.getNow) expect(keys.map((key) => other.getNow(key)?.value)).toEqual(keys.map((key) => model.get(key)));
    const live = keys.filter((key) => key.partition !== 1 && model.get(key) !== undefined);
    const listed = live.map((each) => `${each.partition} ${each.key} ${model.get(each)}`).sort();
    if (other.scan) expect(await scanned(other, [0, 5, 839])).toEqual(listed);
  });

  test(`${tag}tables and topologies are apart, whatever their names`, async () => {
    const { open, topology } = await opened();
    const tables = [
      await open("a:b"),
      await open("b", `${topology}:a`),
      await open("a"),
      await open("a", `${topology}x`),
    ];
    for (const [index, table] of tables.entries()) await table.write([{ ...at("k"), value: `${index}` }], 1);
    expect(await Promise.all(tables.map((table) => valuesIn(table, at("k"))))).toEqual([["0"], ["1"], ["2"], ["3"]]);
  });

  test(`${tag}a lower stamp changes nothing: not a row, nor a deletion, even of a row that never was`, async () => {
    const { table } = await opened();
    const stamp = 1.8e15;
    const changes = (...values) => ["row", "gone", "never"].map((key, index) => ({ ...at(key), value: values[index] }));
    await table.write(changes("1", "1").slice(0, 2), stamp);
    expect(await table.write(changes("2"), stamp + 1)).toBe(true);
    for (const late of changes(undefined, "3", "3")) expect(await table.write([late], stamp)).toBe(false);
    expect(await valuesIn(table, ...changes())).toEqual(["2", undefined, undefined]);
    expect(await table.write(changes("4", "4", "4"), stamp + 1)).toBe(true);
    expect(await valuesIn(table, ...changes())).toEqual(["4", "4", "4"]);
  });

  test(`${tag}of writers that race, the one with the highest stamp wins`, async () => {
    const { open, table } = await opened();
    const stamps = [3, 6, 1, 5, 2, 4];
    const writers = await Promise.all(stamps.map(() => open()));
    await Promise.all(stamps.map((stamp, index) => writers[index].write([{ ...at("k"), value: `${stamp}` }], stamp)));
    expect(await valuesIn(table, at("k"))).toEqual(["6"]);
  });

  test(`${tag}a row expires, unless a later write takes its expiry away`, async () => {
    const { table } = await opened();
    const expiresMs = Date.now() + 1200;
    const keys = [at("brief"), at("reprieved")];
    await table.write(
      keys.map((key) => ({ ...key, value: "1", expiresMs })),
      5,
    );
    expect((await table.get(keys))[0]).toMatchObject({ value: "1", expiresMs });
    await table.write([{ ...keys[1], value: "2" }], 5);
    await expect.poll(() => valuesIn(table, ...keys)).toEqual([undefined, "2"]);
    if (table.scan) expect(await scanned(table, [0])).toEqual(['0 "reprieved" 2']);
    expect(await table.write([{ ...keys[0], value: "3" }], 1)).toBe(true);
  });
}
