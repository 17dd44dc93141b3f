import type { StateStore } from "../../topology/state-store.ts";

export const A_STORE = 'a name, such as "lmdb", or { type, ...options }';

/** Whether it will do as the `store` of a state or a window, where undefined means the default. */
export function isStore(given: unknown): boolean {
  const { type, open } = (given ?? {}) as Partial<StateStore & { type: unknown }>;
  return given === undefined || typeof given === "string" || typeof type === "string" || typeof open === "function";
}
