import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { iterableSpout, shellBolt, topology } from "../../src/index.ts";
import { keyText } from "../../src/state/key-text.ts";
import { Rig } from "../support/child-rig.ts";

export function obeyingChild(interpreter, file) {
  const command = [interpreter, fileURLToPath(new URL(`children/${file}`, import.meta.url))];
  return (options) => shellBolt({ command, ...options });
}

/** Runs `orders`, which may be an async generator, through the bolt. Returns its answers. */
export async function ask(rig, makeBolt, orders, { state = true, config = {} } = {}) {
  rig.received.length = 0;
  const source = async function* () {
    for await (const order of orders) yield [order];
  };
  const built = topology("kept")
    .spout("orders", iterableSpout({ outputs: ["value"], source, replayDelayMs: 1 }))
    .bolt("child", { from: "orders" }, makeBolt({ outputs: ["value"], state }))
    .bolt("sink", { from: "child" }, rig.sink);
  rig.summary = await rig.run(built, { config, stateDir: join(rig.folder, "state") });
  return rig.received.map(([answer]) => answer);
}

const sorted = (entries) => entries.map(([key, value]) => [keyText(key), value]).sort(([a], [b]) => (a < b ? -1 : 1));

function modelOf() {
  const rows = new Map();
  const get = (key) => rows.get(keyText(key))?.[1] ?? null;
  const set = (key, value) => void rows.set(keyText(key), [key, structuredClone(value)]);
  const actions = {
    get,
    set,
    delete: (key) => [get(key), rows.delete(keyText(key))][0],
    append: (key, item) => set(key, [...(get(key) ?? []), item]),
    "append to all": (item) => void [...rows.values()].map(([, value]) => Array.isArray(value) && value.push(item)),
    entries: () => [...rows.values()],
    size: () => rows.size,
  };
  return ([action, ...rest]) => structuredClone(actions[action](...rest) ?? null);
}

const key = fc.oneof(
  fc.constantFrom(1, true, "1", null, 2.5, "", "\0", "é", "__proto__", ["a", 1], ["a", [true]], "k".repeat(900)),
  fc.nat(40).map((number) => `key ${number}`),
);
const listKey = fc.nat(8).map((number) => ["list", number]);
const value = fc.oneof(fc.integer(), fc.string(), fc.constantFrom(false, 0.5, 2n ** 70n, [], { a: [{ b: null }] }));
const order = fc.oneof(
  { weight: 8, arbitrary: fc.tuple(fc.constant("set"), key, value) },
  { weight: 8, arbitrary: fc.tuple(fc.constantFrom("get", "get", "delete"), fc.oneof(key, listKey)) },
  { weight: 5, arbitrary: fc.tuple(fc.constant("append"), listKey, value) },
  { weight: 1, arbitrary: fc.constantFrom(["entries"], ["size"], ["append to all", 7]) },
);

/** Gives each order once the last has been answered. */
export async function* inTurn(rig, orders) {
  for (const [index, each] of orders.entries()) {
    yield each;
    await expect.poll(() => rig.received.length, { interval: 2 }).toBeGreaterThan(index);
  }
}

/** What keyed state does in every language. */
export function keyedStateContract(makeBolt) {
  test.each([
    ["fits in memory", 2 ** 25],
    ["is larger than the cache", 2000],
  ])("[ci] random changes over three runs equal a plain map, when the state %s", async (_, cacheBytes) => {
    const [rig, model] = [new Rig(), modelOf()];
    const config = { "shamal.state.cache.bytes": cacheBytes, "topology.max.spout.pending": 25 };
    for (const seed of [1, 2, 3]) {
      const orders = [["entries"], ...fc.sample(order, { seed, numRuns: 400 })];
      const comparable = (answer, index) => (orders[index][0] === "entries" ? sorted(answer) : answer);
      const answers = await ask(rig, makeBolt, orders, { config });
      expect(rig.complaints).toEqual([]);
      expect(answers.map(comparable)).toEqual(orders.map(model).map(comparable));
    }
  });

  test("an iteration goes through many pages, and what it changes is kept", async () => {
    const rig = new Rig();
    const config = { "shamal.state.cache.bytes": 50_000 };
    const filling = Array.from({ length: 700 }, (_, index) => ["set", index, ["x".repeat(1000)]]);
    await ask(rig, makeBolt, filling, { config });
    expect(await ask(rig, makeBolt, [["size"], ["append to all", 1]], { config })).toEqual([700, null]);
    const [entries] = await ask(rig, makeBolt, [["entries"]], { config });
    expect(entries.map(([, list]) => list[1])).toEqual(filling.map(() => 1));
  });

  test("a key expires, in memory and in the store", async () => {
    const rig = new Rig();
    const state = { ttl: "400ms" };
    async function* untilGone() {
      yield* inTurn(rig, [
        ["set", "a", 1],
        ["get", "a"],
      ]);
      while (rig.received.at(-1)[0] !== null) {
        const count = rig.received.length;
        yield ["get", "a"];
        await expect.poll(() => rig.received.length).toBeGreaterThan(count);
      }
    }
    const answers = await ask(rig, makeBolt, untilGone(), { state });
    expect([answers[1], answers.at(-1)]).toEqual([1, null]);
    await expect.poll(() => ask(rig, makeBolt, [["size"]]), { timeout: 10_000 }).toEqual([0]);
  });

  test("a value that JSON cannot hold fails its input, and says what it is", async () => {
    const rig = new Rig();
    const running = ask(rig, makeBolt, [["set unfit", "a"]]);
    await expect.poll(() => rig.log).toMatch(/\b(set|Set|Range)\b.*JSON|instance of Set|a Set\b/);
    await rig.stop();
    await running;
    expect(rig.received).toEqual([]);
  });
}

/** And what it does in a child. `afterCall` is what becomes of a change to a list that was got in an earlier call. */
export function childStateContract(makeBolt, afterCall: "kept" | "refused") {
  keyedStateContract(makeBolt);

  test("a key that a call has seen does not expire before the call ends", async () => {
    const rig = new Rig();
    const orders = inTurn(rig, [
      ["set", "a", 1],
      ["read slowly", 0.6],
      ["get", "a"],
    ]);
    const [, seen, after] = await ask(rig, makeBolt, orders, { state: { ttl: "500ms" } });
    expect(seen).not.toContain(null);
    expect(after).toBeNull();
  });

  test("a call that dies half-way leaves nothing of its work in the store", async () => {
    const rig = new Rig();
    await ask(rig, makeBolt, [["set", "a", 5]]);
    const orders = inTurn(rig, [
      ["crash midway", "a"],
      ["get", "a"],
    ]);
    expect(await ask(rig, makeBolt, orders)).toEqual([null, 5]);
    expect(rig.log).toContain("code 3");
  });

  test(`a change to a list that the script has held on to is ${afterCall}, and never lost in silence`, async () => {
    const rig = new Rig();
    const orders = [
      ["hold", "a"],
      ...Array.from({ length: 30 }, (_, index) => ["set", index, 0]),
      ["append to held", 1],
    ];
    const running = ask(rig, makeBolt, inTurn(rig, orders), { config: { "shamal.state.cache.bytes": 2000 } });
    if (afterCall === "refused") {
      await expect.poll(() => rig.log).toContain("FrozenError");
    } else {
      await running;
      expect(await ask(rig, makeBolt, [["get", "a"]])).toEqual([[1]]);
    }
  });

  test.each([["get", "a"], ["set", "a", 1], ["size"]])(
    "%s stops the run of a bolt that has no state declared",
    async (...each) => {
      const rig = new Rig();
      await ask(rig, makeBolt, [each], { state: false });
      expect(rig.summary.error.message).toContain("Declare `state: true` on the bolt");
    },
  );
}
