// Modules are run without type-checking, so what they give is checked.
import { z } from "zod";
import { StartError } from "../../engine/errors.ts";
import type { Config } from "../../topology/component.ts";
import { describe, isPlainObject } from "../../topology/describe.ts";

export const configOption = z.custom<Config>(isPlainObject, { error: "a map" }).default({});

/** For what the user's `open` gave. */
export function withMethod<T extends object>(method: keyof T & string, opened: T): T {
  if (typeof opened?.[method] === "function") return opened;
  throw new StartError(`its "open" gave ${describe(opened)}. It must give an object with the method "${method}"`);
}
