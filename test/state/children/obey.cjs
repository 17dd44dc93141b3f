// Does to its state what each tuple says, and emits the result.
const { existsSync, writeFileSync } = require("node:fs");
const { bolt, state } = require("storm");

let held;
const actions = {
  get: (key) => state.get(key),
  set: (key, value) => void state.set(key, value),
  delete(key) {
    const value = state.get(key);
    state.delete(key);
    return value;
  },
  append: (key, item) => void state.getOrInsert(key, []).push(item),
  "append to all"(item) {
    for (const value of state.values()) if (Array.isArray(value)) value.push(item);
  },
  entries() {
    const entries = [];
    state.forEach((value, key) => void entries.push([key, value]));
    return entries;
  },
  "set, then append"(key, ...items) {
    const list = [];
    state.set(key, list);
    return items.map((item) => list.push(item) && state.get(key).length).concat(list.push("last"));
  },
  "append both ways"(key) {
    const list = [];
    state.set(key, list).get(key).push(1);
    list.push(2);
  },
  assign(key) {
    try {
      state[key] = 1;
    } catch (error) {
      return error.message;
    }
  },
  "read slowly": (secs) =>
    Array.from(state.keys(), (key) => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000 * secs);
      return state.get(key) ?? null;
    }),
  size: () => state.size,
  hold(key) {
    held = state.getOrInsert(key, []);
  },
  "append to held": (item) => void held.push(item),
  "set unfit": (key) => state.set(key, { inner: new Set([1, 2]) }),
  "crash midway"(key) {
    if (existsSync("crashed")) return;
    writeFileSync("crashed", "");
    state.delete(key);
    process.exit(3);
  },
};

bolt(({ value: [action, ...rest] }) => [actions[action](...rest) ?? null]);
