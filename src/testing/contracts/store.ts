import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../../engine/random.ts";
import type { StateKey, StateStore } from "../../topology/state-store.ts";
import { type ContractCheck, mustEqual } from "./check.ts";
import { at, type StoreTrial, scanned, valuesIn, withTables } from "./store-trial.ts";

const LONG = "l".repeat(5000);
const ODD_KEYS = ["", " ", "a b", "a\r\nb", "é😀", "\ud800", "__proto__", "*", "{x}", "k".repeat(300), LONG];
const VALUES = [undefined, "1.0", '""', "null", '{"é":[1e400]}', `"${"v".repeat(20_000)}"`];
const LIFE_MS = 1200;
/** For a server whose clock is behind, or which expires rows by the second. */
const EXPIRY_PATIENCE_MS = 10_000;

/** What every `StateStore` must do. Each check calls `connect` once; it may give the same store again. */
export function stateStoreContract(connect: () => StateStore | Promise<StateStore>): ContractCheck[] {
  return Object.entries({
    "random writes and deletions read back as from a map, through another handle too": readsAsAMap,
    "tables and topologies are apart, whatever their names": keepsTablesApart,
    "a lower stamp changes nothing: not a row, nor a deletion, even of a row that never was": refusesLowerStamps,
    "of writers that race, the one with the highest stamp wins": settlesRaces,
    "a row expires, unless a later write takes its expiry away": expiresRows,
  }).map(([name, check]) => ({ name, run: async () => withTables(await connect(), check) }));
}

async function readsAsAMap({ table, open }: StoreTrial): Promise<void> {
  const keys = [...ODD_KEYS, `${LONG}x`, 1, "1", ["a", 1]].map((key, index) => at(key, [0, 1, 839][index % 3]));
  const [model, random] = [new Map<StateKey, string | undefined>(), new Random([1])];
  const modelled = () => keys.map((key) => model.get(key));
  for (let stamp = 0; stamp < 25; stamp++) {
    const changed = keys.filter(() => random.below(25) < stamp);
    for (const key of changed) model.set(key, VALUES[random.below(VALUES.length)]);
    const changes = changed.map((key) => ({ ...key, value: model.get(key) }));
    mustEqual(await table.write(changes, stamp), true, "write must resolve to true when its stamp is the highest");
    mustEqual(await valuesIn(table, ...keys), modelled(), "get must give each key's last value, in the keys' order");
  }
  const other = await open();
  mustEqual(await valuesIn(other, ...keys), modelled(), "a table that is opened again must have the same rows");
  const atOnce = keys.map((key) => other.getNow?.(key)?.value);
  if (other.getNow) mustEqual(atOnce, modelled(), "getNow must agree with get");
  const live = keys.filter((key) => key.partition !== 1 && model.get(key) !== undefined);
  const listed = live.map((each) => `${each.partition} ${each.key} ${model.get(each)}`).sort();
  if (other.scan)
    mustEqual(await scanned(other, [0, 5, 839]), listed, "scan must give its partitions' rows, once each");
}

async function keepsTablesApart({ open, topology }: StoreTrial): Promise<void> {
  const tables = [
    await open("a:b"),
    await open("b", `${topology}:a`),
    await open("a"),
    await open("a", `${topology}x`),
  ];
  for (const [index, table] of tables.entries()) await table.write([{ ...at("k"), value: `${index}` }], 1);
  const values = await Promise.all(tables.map((table) => valuesIn(table, at("k"))));
  mustEqual(values.flat(), ["0", "1", "2", "3"], 'tables must share no rows, even if their names hold ":"');
}

async function refusesLowerStamps({ table }: StoreTrial): Promise<void> {
  const [stamp, keys] = [1.8e15, [at("row"), at("gone"), at("never")]];
  const changes = (...values: (string | undefined)[]) => keys.map((key, index) => ({ ...key, value: values[index] }));
  await table.write(changes("1", "1").slice(0, 2), stamp);
  mustEqual(await table.write(changes("2"), stamp + 1), true, "write must take a higher stamp, of up to 53 bits");
  for (const late of changes(undefined, "3", "3")) {
    const rule = `write must refuse a stamp lower than that of the key's last write or deletion, as for ${late.key}`;
    mustEqual(await table.write([late], stamp), false, rule);
  }
  mustEqual(await valuesIn(table, ...keys), ["2", undefined, undefined], "a refused write must change nothing");
  mustEqual(await table.write(changes("4", "4", "4"), stamp + 1), true, "write must take an equal stamp");
  mustEqual(await valuesIn(table, ...keys), ["4", "4", "4"], "a write with an equal stamp must replace the row");
}

async function settlesRaces({ table, open }: StoreTrial): Promise<void> {
  const writers = await Promise.all([3, 6, 1, 5, 2, 4].map(async (stamp) => ({ stamp, handle: await open() })));
  await Promise.all(writers.map(({ stamp, handle }) => handle.write([{ ...at("k"), value: `${stamp}` }], stamp)));
  mustEqual(await valuesIn(table, at("k")), ["6"], "write must check a row's stamp and change the row in one step");
}

async function expiresRows({ table }: StoreTrial): Promise<void> {
  const [brief, reprieved, expiresMs] = [at("brief"), at("reprieved"), Date.now() + LIFE_MS];
  const changes = [brief, reprieved].map((key) => ({ ...key, value: "1", expiresMs }));
  await table.write(changes, 5);
  const [row] = await table.get([brief]);
  mustEqual([row?.value, row?.expiresMs], ["1", expiresMs], "get must give a row's value and its expiresMs");
  await table.write([{ ...reprieved, value: "2" }], 5);
  while ((await table.get([brief]))[0] && Date.now() < expiresMs + EXPIRY_PATIENCE_MS) await sleep(20);
  const rule = "a row must be absent after the expiresMs of its last write, and stay if that had none";
  mustEqual(await valuesIn(table, brief, reprieved), [undefined, "2"], rule);
  if (table.scan) mustEqual(await scanned(table, [0]), ['0 "reprieved" 2'], "scan must leave expired rows out");
  mustEqual(await table.write([{ ...brief, value: "3" }], 1), true, "an expired row must have no stamp");
}
