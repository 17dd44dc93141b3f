import { statefulBolt } from "../../src/index.ts";

/** What the scripts in children/ do, in TypeScript. */
export function obeyingBolt(options) {
  return statefulBolt({
    ...options,
    create(_context, state) {
      const entries = async () => {
        const all = [];
        for await (const entry of state) all.push(entry);
        return all;
      };
      const actions = {
        get: (key) => state.get(key),
        set: (key, value) => void state.set(key, value),
        delete(key) {
          const value = state.get(key);
          state.delete(key);
          return value;
        },
        append: (key, item) => void state.getOrInsert(key, []).push(item),
        async "append to all"(item) {
          for (const [key, value] of await entries()) if (Array.isArray(value)) state.get(key).push(item);
        },
        entries,
        size: async () => (await entries()).length,
        "set unfit": (key) => state.set(key, { inner: new Set([1, 2]) }),
      };
      return {
        async execute({ values: [[action, ...rest]] }, out) {
          out.emit([structuredClone((await actions[action](...rest)) ?? null)]);
        },
      };
    },
  });
}
