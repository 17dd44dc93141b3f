import { describe } from "../topology/describe.ts";
import { StartError } from "./errors.ts";

/** Checks what a component's `create` returned, since the command runs modules without type-checking them. */
export function instanceWith<T extends object>(method: keyof T & string, instance: T): T {
  if (typeof instance?.[method] === "function") return instance;
  const shape = `It must return an object with the method ${method}: create: () => ({ ${method}() {...} })`;
  if (instance instanceof Promise) {
    instance.catch(() => {});
    throw new StartError(`its create is async. ${shape}. Await in ${method === "next" ? "open" : "prepare"} instead`);
  }
  const isObject = typeof instance === "object" && instance !== null;
  const found = isObject ? `an object with [${Object.keys(instance).join(", ")}]` : describe(instance);
  throw new StartError(`its create returned ${found}. ${shape}`);
}
